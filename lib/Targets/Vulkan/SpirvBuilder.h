// The steps that turn a kernel's ops into SPIR-V's.

#ifndef HEDDLE_TARGETS_VULKAN_SPIRVBUILDER_H
#define HEDDLE_TARGETS_VULKAN_SPIRVBUILDER_H

#include "heddle/Targets/Vulkan/Passes.h"

#include "mlir/Dialect/SPIRV/IR/SPIRVOps.h"

namespace heddle {

/// The spirv.module that kernels go into.
class SpirvModule {
public:
  explicit SpirvModule(mlir::Location loc);

  mlir::spirv::ModuleOp get() { return *module; }
  mlir::spirv::ModuleOp release() { return module.release(); }
  /// Gives it a name that no kernel has.
  mlir::spirv::GlobalVariableOp addVariable(mlir::Type type,
                                            mlir::spirv::StorageClass storage,
                                            llvm::StringRef name);
  mlir::spirv::GlobalVariableOp getBuiltIn(mlir::spirv::BuiltIn which,
                                           mlir::Type type);

private:
  mlir::OwningOpRef<mlir::spirv::ModuleOp> module;
  llvm::DenseMap<mlir::spirv::BuiltIn, mlir::spirv::GlobalVariableOp> builtIns;
  int64_t numVariables = 0;
};

struct SpirvBuilder : CodeBuilder {
  using CodeBuilder::CodeBuilder;

  /// A variable of the function. `initial` is a constant, or null.
  Value variable(Type type, mlir::Attribute initial = {});
  Value read(Value pointer) { return make<mlir::spirv::LoadOp>(pointer); }
  void write(Value pointer, Value value) {
    make<mlir::spirv::StoreOp>(pointer, value);
  }
  /// Between scalars of one width.
  Value reinterpret(Value value, Type type) {
    return createOrFold<mlir::arith::BitcastOp>(type, value);
  }
  void fence(llvm::StringRef scope);

  static mlir::spirv::Scope getScope(llvm::StringRef name);
  /// Makes all accesses to shared memory of any kind ordered and visible.
  static mlir::spirv::MemorySemantics getFenceSemantics();
};

/// Replaces pointers with addresses, or with indices into variables.
mlir::LogicalResult lowerPointers(mlir::gpu::GPUFuncOp kernel,
                                  SpirvModule &module,
                                  const VulkanTraits &traits);

/// Lowers ids, barriers, and the ops of subgroups and on matrices.
void lowerGroupOps(mlir::gpu::GPUFuncOp kernel, SpirvModule &module);

/// Lowers scf.if and scf.while, with a variable for each value that they carry.
void lowerControlFlow(mlir::gpu::GPUFuncOp kernel, const VulkanTraits &traits);

/// Declares what the module needs, or refuses the first op that the device
/// cannot run.
mlir::LogicalResult declareCapabilities(mlir::spirv::ModuleOp module,
                                        const VulkanTraits &traits);

} // namespace heddle

#endif // HEDDLE_TARGETS_VULKAN_SPIRVBUILDER_H
