add_subdirectory(Input)

add_heddle_library(HeddleSupport
  Dialect/HeddleOps.cpp
  Support/CodeBuilder.cpp
  Support/Types.cpp
  PRECOMPILED)

add_heddle_library(HeddleAnalysis
  Analysis/Polling.cpp
  Analysis/Shape.cpp
  Analysis/ShapeAnalysis.cpp
  Analysis/ShapeRules.cpp
  PRECOMPILED LINK HeddleSupport)

add_heddle_library(HeddleTransforms
  Transforms/CheckSupport.cpp
  Transforms/ExpandCompoundOps.cpp
  Transforms/OutlineKernels.cpp
  Transforms/SpecializeKernels.cpp
  Transforms/StructureKernels.cpp
  PRECOMPILED LINK HeddleSupport)

add_heddle_library(HeddleCPU
  Targets/CPU/EmitEntries.cpp
  Targets/CPU/LowerAtomics.cpp
  Targets/CPU/LowerMatrices.cpp
  Targets/CPU/LowerMessages.cpp
  Targets/CPU/LowerSubgroupOps.cpp
  Targets/CPU/LowerToFibers.cpp
  Targets/CPU/MarkPolling.cpp
  Targets/CPU/Math/Expr.cpp
  Targets/CPU/Math/Formulas.cpp
  Targets/CPU/Math/Library.cpp
  Targets/CPU/Math/LowerMath.cpp
  Targets/CPU/Math/Primitives.cpp
  Targets/CPU/PlaceMemory.cpp
  Targets/CPU/Reductions.cpp
  Targets/CPU/SelectEngine.cpp
  Targets/CPU/Vector/BlockCode.cpp
  Targets/CPU/Vector/ConvergeBarriers.cpp
  Targets/CPU/Vector/FlattenMemRefs.cpp
  Targets/CPU/Vector/LowerAllReduce.cpp
  Targets/CPU/Vector/MapThreads.cpp
  Targets/CPU/Vector/PlacePrivateMemory.cpp
  Targets/CPU/Vector/ScalarizeVectors.cpp
  Targets/CPU/Vector/SeparateBuffers.cpp
  Targets/CPU/Vector/ShapeLoops.cpp
  Targets/CPU/Vector/SplitAtBarriers.cpp
  Targets/CPU/Vector/ValueSplitter.cpp
  Targets/CPU/Vector/VectorizeLanes.cpp
  Targets/CPU/Vector/WidenControlFlow.cpp
  Targets/CPU/Vector/WidenGuesses.cpp
  Targets/CPU/Vector/WidenMemory.cpp
  Targets/CPU/Vector/Widener.cpp
  PRECOMPILED LINK HeddleAnalysis)

add_heddle_library(HeddleHost
  Host/FinalizeLLVM.cpp
  Host/LowerHostOps.cpp
  Host/PrepareForLLVM.cpp
  PRECOMPILED LINK HeddleSupport)

add_heddle_library(HeddleDriver
  Driver/Cache.cpp
  Driver/CodeGen.cpp
  Driver/Compiler.cpp
  Driver/Diagnostics.cpp
  Driver/Driver.cpp
  Driver/EntryPoint.cpp
  Driver/Jit.cpp
  Driver/Libraries.cpp
  Driver/Machine.cpp
  Driver/Partition.cpp
  Driver/Pipeline.cpp
  Driver/Profile.cpp
  PRECOMPILED LINK HeddleCPU HeddleHost HeddleInput HeddleTransforms heddle_runtime)
set_source_files_properties(Driver/Libraries.cpp PROPERTIES COMPILE_DEFINITIONS
  "HEDDLE_SLEEF_LIBRARY=\"${HEDDLE_SLEEF_LIBRARY}\";HEDDLE_MLIR_LIBRARY_DIR=\"${LLVM_LIBRARY_DIR}\"")
