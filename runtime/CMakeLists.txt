# The library that compiled programs call. It links nothing from LLVM.

find_package(Threads REQUIRED)
find_package(Boost CONFIG REQUIRED COMPONENTS context)
find_path(HEDDLE_VOLK_INCLUDE_DIR volk.h REQUIRED)

add_library(heddle_runtime SHARED
  Arguments.cpp
  Assertions.cpp
  Diagnostics.cpp
  Faults.cpp
  HostOps.cpp
  Mirrors.cpp
  Printing.cpp
  RunMain.cpp
  Strided.cpp
  TensorMaps.cpp
  Threads.cpp
  Check/Agent.cpp
  Check/AtomicOrder.cpp
  Check/Buffers.cpp
  Check/ByteSet.cpp
  Check/Cell.cpp
  Check/CheckedLaunch.cpp
  Check/Checker.cpp
  Check/Conflicts.cpp
  Check/Events.cpp
  Check/HostEvents.cpp
  Check/Listeners/Bounds.cpp
  Check/Listeners/Convergence.cpp
  Check/Listeners/Initialization.cpp
  Check/Listeners/Lifetime.cpp
  Check/Listeners/Limits.cpp
  Check/Listeners/Placement.cpp
  Check/Listeners/Races.cpp
  Check/MemoryEvents.cpp
  Check/Permits.cpp
  Check/Reports.cpp
  Check/TaskEvents.cpp
  Check/Timeline.cpp
  Check/ZeroedMemory.cpp
  CPU/BlockRunner.cpp
  CPU/CPUDevice.cpp
  CPU/Collectives.cpp
  CPU/FiberStacks.cpp
  CPU/Launch.cpp
  CPU/Ordering.cpp
  CPU/ReferenceEngine.cpp
  CPU/SpinningLaunch.cpp
  CPU/Team.cpp
  CPU/WorkerCount.cpp
  CUDA/Driver.cpp
  Externals/BFloat16.cpp
  Externals/GpuWrappers.cpp
  Externals/MemRefUtils.cpp
  Externals/ScalarUtils.cpp
  Externals/TestWrappers.cpp
  GCN/Waves.cpp
  HIP/Driver.cpp
  PTX/Barriers.cpp
  PTX/Copies.cpp
  PTX/Matrices.cpp
  PTX/SharedMemory.cpp
  PTX/SystemCalls.cpp
  PTX/WarpOps.cpp
  Vendor/DeviceMemory.cpp
  Vendor/Driver.cpp
  Vendor/HostMemory.cpp
  Vendor/Kernels.cpp
  Vendor/Streams.cpp
  Vendor/Transfers.cpp
  Vendor/VendorDevice.cpp
  Vulkan/Block.cpp
  Vulkan/Gpu.cpp
  Vulkan/HostMemory.cpp
  Vulkan/Kernels.cpp
  Vulkan/Pool.cpp
  Vulkan/Queue.cpp
  Vulkan/VulkanDevice.cpp)

set_target_properties(heddle_runtime PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
target_compile_features(heddle_runtime PUBLIC cxx_std_23)
# Every launch reads thread-local state, which the default model makes a call.
target_compile_options(heddle_runtime PRIVATE -ftls-model=initial-exec)
# Vulkan's structs are meant to be left zero where they are not named.
target_compile_options(heddle_runtime PRIVATE -Wno-missing-field-initializers)
# The library's threads outlive any dlclose.
target_link_options(heddle_runtime PRIVATE LINKER:-z,nodelete)
target_include_directories(heddle_runtime PUBLIC include PRIVATE .)
target_include_directories(heddle_runtime SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS} ${HEDDLE_VOLK_INCLUDE_DIR})
target_link_libraries(heddle_runtime PRIVATE Boost::context Threads::Threads ${CMAKE_DL_LIBS})
