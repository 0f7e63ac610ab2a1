// The runs of passes that pipelines are made of.

#ifndef HEDDLE_DRIVER_STAGES_H
#define HEDDLE_DRIVER_STAGES_H

#include "heddle/Driver/Pipeline.h"

#include "mlir/Pass/PassManager.h"

namespace heddle {

mlir::OpPassManager &onDevice(mlir::OpPassManager &pm);

/// Marks the end of one of kStages.
void endStage(mlir::OpPassManager &pm, const PipelineOptions &options,
              llvm::StringRef stage);

/// Leaves structured kernels of simple ops.
void addFrontPasses(mlir::OpPassManager &pm, const PipelineOptions &options);
/// Leaves the few kinds of ops that the checker and the targets know, and
/// matrices.
void addSimplifyingPasses(mlir::OpPassManager &pm,
                          const PipelineOptions &options);
void addHostControlPasses(mlir::OpPassManager &pm,
                          const PipelineOptions &options);
void addLLVMPasses(mlir::OpPassManager &pm,
                   std::unique_ptr<mlir::Pass> lowerMath, bool alignedAlloc);

/// Takes the kernels as far as their delivery calls for, and the host, if it
/// stays, to calls of the runtime.
void addGpuPasses(mlir::OpPassManager &pm, const PipelineOptions &options);
/// Also the passes in them.
void registerGpuPipelines();
/// heddle-lower, whose result stock mlir-runner takes.
void registerLowerPass();

abi::Api getApi(Backend backend);

} // namespace heddle

#endif // HEDDLE_DRIVER_STAGES_H
