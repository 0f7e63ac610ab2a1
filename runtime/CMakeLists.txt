# The library that compiled programs call. It links nothing from LLVM.

find_package(Threads REQUIRED)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost CONFIG REQUIRED COMPONENTS context)
find_path(HEDDLE_VOLK_INCLUDE_DIR volk.h REQUIRED)

# What `heddle build` also puts in the files that it links.
add_library(HeddleRuntimeCore OBJECT
  Arguments.cpp
  Assertions.cpp
  Binary.cpp
  Call.cpp
  Diagnostics.cpp
  Faults.cpp
  Functions.cpp
  HostOps.cpp
  Mirrors.cpp
  Printing.cpp
  Ranks.cpp
  RunMain.cpp
  Strided.cpp
  Tasks.cpp
  TensorMaps.cpp
  Threads.cpp
  CPU/BlockRunner.cpp
  CPU/Collectives.cpp
  CPU/CPUDevice.cpp
  CPU/FiberStacks.cpp
  CPU/Launch.cpp
  CPU/Ordering.cpp
  CPU/ReferenceEngine.cpp
  CPU/SpinningLaunch.cpp
  CPU/Team.cpp
  CPU/WorkerCount.cpp
  CUDA/Driver.cpp
  Externals/AsyncRuntime.cpp
  Externals/BFloat16.cpp
  Externals/GpuWrappers.cpp
  Externals/MemRefUtils.cpp
  Externals/ScalarUtils.cpp
  Externals/TestWrappers.cpp
  GCN/Waves.cpp
  HIP/Driver.cpp
  MPI/Library.cpp
  MPI/Ops.cpp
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

add_library(heddle_runtime SHARED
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
  $<TARGET_OBJECTS:HeddleRuntimeCore>)

foreach(target HeddleRuntimeCore heddle_runtime)
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON)
  # Vulkan's structs are meant to be left zero where they are not named.
  target_compile_options(${target} PRIVATE -Wno-missing-field-initializers -ffunction-sections)
  target_include_directories(${target} PUBLIC include PRIVATE .)
  target_include_directories(${target} SYSTEM PRIVATE ${MLIR_INCLUDE_DIRS} ${HEDDLE_VOLK_INCLUDE_DIR})
  target_link_libraries(${target} PRIVATE Boost::context Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
target_compile_features(heddle_runtime PUBLIC cxx_std_23)
# Each checked access reads thread-local state, which the default model makes a call.
# The core must do without this, or a process could load only a few built libraries.
target_compile_options(heddle_runtime PRIVATE -ftls-model=initial-exec)
# The library's threads outlive any dlclose. Through it, mlir-runner finds SLEEF.
target_link_options(heddle_runtime PRIVATE ${HEDDLE_SELF_CONTAINED} ${HEDDLE_HIDE_CXX}
  LINKER:-z,nodelete,--no-as-needed)
target_link_libraries(heddle_runtime PRIVATE ${HEDDLE_SLEEF_LIBRARY})
set_target_properties(heddle_runtime PROPERTIES INSTALL_RPATH $ORIGIN/heddle
  LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/HideCxx.map)

# The folder beside the library has all that linking a program takes, but for libc.
set(parts ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/heddle)
file(MAKE_DIRECTORY ${parts})
foreach(name Scrt1.o crtbeginS.o crtendS.o libgcc.a)
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${name}
    OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
  file(COPY_FILE ${path} ${parts}/${name} ONLY_IF_DIFFERENT)
endforeach()
file(COPY_FILE ${HEDDLE_SLEEF_LIBRARY} ${parts}/libsleef.so.3 ONLY_IF_DIFFERENT)
add_custom_command(OUTPUT ${parts}/runtime.o
  COMMAND ${CMAKE_CXX_COMPILER} -r -nostdlib -o ${parts}/runtime.o -Wl,--force-group-allocation,-S
          $<TARGET_OBJECTS:HeddleRuntimeCore> $<TARGET_FILE:Boost::context>
          -l:libstdc++.a -lgcc_eh -lc_nonshared
  DEPENDS HeddleRuntimeCore $<TARGET_OBJECTS:HeddleRuntimeCore>
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(HeddleRuntimeParts DEPENDS ${parts}/runtime.o)
add_dependencies(heddle_runtime HeddleRuntimeParts)
