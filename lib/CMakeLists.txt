add_subdirectory(Input)

add_heddle_library(HeddleSupport
  Dialect/HeddleOps.cpp
  Support/AbiBuilder.cpp
  Support/Atomics.cpp
  Support/CodeBuilder.cpp
  Support/Elements/Access.cpp
  Support/Elements/Arithmetic.cpp
  Support/Elements/ElementBuilder.cpp
  Support/Elements/Movement.cpp
  Support/Files.cpp
  Support/KernelAbi.cpp
  Support/Linker.cpp
  Support/Messages.cpp
  Support/Overlap.cpp
  Support/Reductions.cpp
  Support/SimpleMath.cpp
  Support/TensorCores.cpp
  Support/Types.cpp
  PRECOMPILED)

add_heddle_library(HeddleAnalysis
  Analysis/AccessGroups.cpp
  Analysis/Addresses.cpp
  Analysis/IndexRanges.cpp
  Analysis/Polling.cpp
  Analysis/Shape.cpp
  Analysis/ShapeAnalysis.cpp
  Analysis/ShapeRules.cpp
  Analysis/Writes.cpp
  PRECOMPILED LINK HeddleSupport)

add_heddle_library(HeddleTransforms
  Transforms/BlockReducer.cpp
  Transforms/CheckSizes.cpp
  Transforms/CheckSupport.cpp
  Transforms/Convergence.cpp
  Transforms/ExpandCompoundOps.cpp
  Transforms/ExpandMemoryOps.cpp
  Transforms/ExpandScalarOps.cpp
  Transforms/ExpandVectorOps.cpp
  Transforms/FlattenMemRefs.cpp
  Transforms/IndexNarrower.cpp
  Transforms/LowerCollectives.cpp
  Transforms/LowerMatrices.cpp
  Transforms/LowerSubgroupOps.cpp
  Transforms/MaskedLoops.cpp
  Transforms/MatrixBuilder.cpp
  Transforms/MergeKernels.cpp
  Transforms/NarrowIndices.cpp
  Transforms/OutlineKernels.cpp
  Transforms/PassHostGlobals.cpp
  Transforms/PlaceMemory.cpp
  Transforms/Regions.cpp
  Transforms/ScalarizeVectors.cpp
  Transforms/Simplify.cpp
  Transforms/SpecializeKernels.cpp
  Transforms/StructureHost.cpp
  Transforms/StructureKernels.cpp
  Transforms/SubgroupBuilder.cpp
  Transforms/ValueSplitter.cpp
  PRECOMPILED LINK HeddleAnalysis)

add_heddle_library(HeddleLoops
  Loops/Accumulators.cpp
  Loops/Attempt.cpp
  Loops/Bufferize.cpp
  Loops/Dependences.cpp
  Loops/IndexSystem.cpp
  Loops/Mapping.cpp
  Loops/MirrorBuffers.cpp
  Loops/Nest.cpp
  Loops/NormalizeLoops.cpp
  Loops/Offload.cpp
  Loops/PanelKernel.cpp
  Loops/Product.cpp
  Loops/Teamwork.cpp
  Loops/TensorCoreKernel.cpp
  Loops/TileLoops.cpp
  Loops/TiledKernel.cpp
  PRECOMPILED LINK HeddleAnalysis)

add_heddle_library(HeddleCheck
  Check/Influences.cpp
  Check/Instrument.cpp
  Check/InstrumentAccesses.cpp
  Check/InstrumentBuffers.cpp
  Check/InstrumentIndices.cpp
  Check/InstrumentMatrices.cpp
  Check/InstrumentTasks.cpp
  Check/KeepReads.cpp
  Check/QuietLoads.cpp
  Check/Sites.cpp
  PRECOMPILED LINK HeddleAnalysis)

add_heddle_library(HeddleCPU
  Targets/CPU/EmitEntries.cpp
  Targets/CPU/LowerAtomics.cpp
  Targets/CPU/LowerMessages.cpp
  Targets/CPU/LowerToFibers.cpp
  Targets/CPU/MarkPolling.cpp
  Targets/CPU/Math/Expr.cpp
  Targets/CPU/Math/Formulas.cpp
  Targets/CPU/Math/Library.cpp
  Targets/CPU/Math/LowerMath.cpp
  Targets/CPU/Math/Primitives.cpp
  Targets/CPU/SelectEngine.cpp
  Targets/CPU/Vector/BlockCode.cpp
  Targets/CPU/Vector/ConvergeBarriers.cpp
  Targets/CPU/Vector/FuseBlocks.cpp
  Targets/CPU/Vector/HoistLoads.cpp
  Targets/CPU/Vector/Interleaver.cpp
  Targets/CPU/Vector/Layout.cpp
  Targets/CPU/Vector/LowerAllReduce.cpp
  Targets/CPU/Vector/LowerDivisions.cpp
  Targets/CPU/Vector/MapThreads.cpp
  Targets/CPU/Vector/PatternAccess.cpp
  Targets/CPU/Vector/PlacePrivateMemory.cpp
  Targets/CPU/Vector/PlanInterleaving.cpp
  Targets/CPU/Vector/PlanRowWalks.cpp
  Targets/CPU/Vector/PrefetchRows.cpp
  Targets/CPU/Vector/SeparateBuffers.cpp
  Targets/CPU/Vector/ShapeLoops.cpp
  Targets/CPU/Vector/ShareLoops.cpp
  Targets/CPU/Vector/SplitAtBarriers.cpp
  Targets/CPU/Vector/ThreadRanges.cpp
  Targets/CPU/Vector/UnrollPatterns.cpp
  Targets/CPU/Vector/VectorizeLanes.cpp
  Targets/CPU/Vector/WidenAtomics.cpp
  Targets/CPU/Vector/WidenContiguous.cpp
  Targets/CPU/Vector/WidenControlFlow.cpp
  Targets/CPU/Vector/WidenGroups.cpp
  Targets/CPU/Vector/WidenGuesses.cpp
  Targets/CPU/Vector/WidenMemory.cpp
  Targets/CPU/Vector/WidenSerial.cpp
  Targets/CPU/Vector/Widener.cpp
  PRECOMPILED LINK HeddleTransforms)

add_heddle_library(HeddleGPU
  Targets/GPU/Atomics.cpp
  Targets/GPU/CheckLimits.cpp
  Targets/GPU/CodeGen.cpp
  Targets/GPU/DeviceModule.cpp
  Targets/GPU/Emulation.cpp
  Targets/GPU/Images.cpp
  Targets/GPU/MathLibrary.cpp
  Targets/GPU/Memory.cpp
  PRECOMPILED LINK HeddleTransforms)

add_heddle_library(HeddleNVIDIA
  Targets/NVIDIA/Architecture.cpp
  Targets/NVIDIA/CallLibdevice.cpp
  Targets/NVIDIA/CheckLimits.cpp
  Targets/NVIDIA/CodeGen.cpp
  Targets/NVIDIA/EmitModule.cpp
  Targets/NVIDIA/Emulation/Barriers.cpp
  Targets/NVIDIA/Emulation/Copies.cpp
  Targets/NVIDIA/Emulation/Emulator.cpp
  Targets/NVIDIA/Emulation/Matrices.cpp
  Targets/NVIDIA/Emulation/Scalars.cpp
  Targets/NVIDIA/LowerMatrices.cpp
  Targets/NVIDIA/LowerMemory.cpp
  Targets/NVIDIA/LowerMessages.cpp
  Targets/NVIDIA/LowerNvgpu.cpp
  Targets/NVIDIA/LowerWarpOps.cpp
  Targets/NVIDIA/Toolkit.cpp
  Targets/NVIDIA/WarpBuilder.cpp
  PRECOMPILED LINK HeddleGPU)

add_heddle_library(HeddleAMD
  Targets/AMD/Architecture.cpp
  Targets/AMD/CallLibraries.cpp
  Targets/AMD/CodeGen.cpp
  Targets/AMD/EmitModule.cpp
  Targets/AMD/Emulation.cpp
  Targets/AMD/LowerMatrices.cpp
  Targets/AMD/LowerWaveOps.cpp
  PRECOMPILED LINK HeddleGPU)

add_heddle_library(HeddleVulkan
  Targets/Vulkan/Accessor.cpp
  Targets/Vulkan/Arenas.cpp
  Targets/Vulkan/Capabilities.cpp
  Targets/Vulkan/EmitSpirv.cpp
  Targets/Vulkan/Expand.cpp
  Targets/Vulkan/Llvmpipe.cpp
  Targets/Vulkan/LowerAbi.cpp
  Targets/Vulkan/LowerControlFlow.cpp
  Targets/Vulkan/LowerGroupOps.cpp
  Targets/Vulkan/LowerMessages.cpp
  Targets/Vulkan/LowerPointers.cpp
  Targets/Vulkan/Prepare.cpp
  Targets/Vulkan/PrepareMatrices.cpp
  Targets/Vulkan/SpirvBuilder.cpp
  Targets/Vulkan/Traits.cpp
  PRECOMPILED LINK HeddleGPU)

add_heddle_library(HeddleHost
  Host/FinalizeLLVM.cpp
  Host/GuardFaults.cpp
  Host/LowerHostOps.cpp
  Host/LowerMpi.cpp
  Host/PrepareForLLVM.cpp
  Host/SetConventions.cpp
  Host/WatchHost.cpp
  PRECOMPILED LINK HeddleSupport)

add_heddle_library(HeddleDriver
  Driver/Build.cpp
  Driver/Cache.cpp
  Driver/CApi.cpp
  Driver/CInterface.cpp
  Driver/CodeGen.cpp
  Driver/Command/Command.cpp
  Driver/Command/Completion.cpp
  Driver/Command/Flags.cpp
  Driver/Compiler.cpp
  Driver/Crashes.cpp
  Driver/Devices.cpp
  Driver/Diagnostics.cpp
  Driver/Driver.cpp
  Driver/EntryCall.cpp
  Driver/GpuPipelines.cpp
  Driver/Interface.cpp
  Driver/Jit.cpp
  Driver/Launcher.cpp
  Driver/Libraries.cpp
  Driver/Literals.cpp
  Driver/Loader.cpp
  Driver/LowerPass.cpp
  Driver/Machine.cpp
  Driver/Npy.cpp
  Driver/Partition.cpp
  Driver/Pipeline.cpp
  Driver/Profile.cpp
  Driver/Report.cpp
  Driver/Script.cpp
  Driver/Standalone.cpp
  Driver/Tables.cpp
  Driver/Values.cpp
  Driver/Variants.cpp
  PRECOMPILED LINK HeddleAMD HeddleCheck HeddleCPU HeddleHost HeddleInput HeddleLoops
  HeddleNVIDIA HeddleVulkan heddle_runtime)
set_property(SOURCE Driver/Libraries.cpp PROPERTY
  COMPILE_DEFINITIONS HEDDLE_LLVM_LIBRARY_DIR="${LLVM_LIBRARY_DIR}")

# The C API. Nothing else is exported, so that it can share a process with another LLVM.
add_library(libheddle SHARED)
target_link_libraries(libheddle PRIVATE HeddleDriver HeddleStaticMLIR)
target_include_directories(libheddle INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_options(libheddle PRIVATE LINKER:--undefined=heddleCompile
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Driver/CApi.map,-z,nodelete,-z,defs)
set_target_properties(libheddle PROPERTIES
  OUTPUT_NAME heddle EXPORT_NAME heddle INSTALL_RPATH $ORIGIN LINKER_LANGUAGE CXX)
