// The steps of lowering that GPU targets share, and what each target supplies.

#ifndef HEDDLE_TARGETS_GPU_LOWERING_H
#define HEDDLE_TARGETS_GPU_LOWERING_H

#include "heddle/Support/KernelAbi.h"

namespace heddle {

/// On a kernel in a device module: its abi::KernelFlags.
inline constexpr llvm::StringLiteral kFlagsAttr = "heddle.flags";
/// On a kernel: the dynamic shared memory that its static buffers take.
inline constexpr llvm::StringLiteral kMovedBytesAttr = "heddle.moved_bytes";
/// LLVM's address space for workgroup memory, on NVIDIA and AMD.
inline constexpr unsigned kSharedAddressSpace = 3;

struct AtomicTraits {
  /// LLVM's names for them.
  llvm::StringRef blockScope, deviceScope;
  /// The intrinsic that tells a pointer to a thread's own memory, if the target
  /// has no atomics there.
  llvm::StringRef privateTest = {};
  /// Lets other threads run, in a polling loop.
  std::function<void(CodeBuilder &)> pause = nullptr;
  /// Whether one instruction does what LLVM's own does.
  std::function<bool(mlir::memref::AtomicRMWOp)> isNative = nullptr;
};

/// Lowers the atomics and polling loops of kernels. Atomics get fences only if
/// some thread could learn from one, by its result, that another has got
/// somewhere.
void lowerGpuAtomics(mlir::ModuleOp module, const AtomicTraits &traits);

struct MemoryTraits {
  /// Of the architecture.
  llvm::StringRef name;
  /// A kernel with more static memory takes it all from the dynamic part,
  /// which its launches then ask for.
  int64_t maxBytes, maxStaticBytes;
  /// Gives the size of the dynamic part, as an i32.
  llvm::function_ref<mlir::Value(CodeBuilder &)> readDynamicBytes;
};

/// Puts workgroup buffers in shared memory, and aligns the accesses to memrefs
/// of vectors.
mlir::LogicalResult lowerGpuMemory(mlir::ModuleOp module,
                                   const MemoryTraits &traits);

/// The ids that hardware supplies.
enum class Id : uint8_t { Thread, BlockSize, Block, GridSize, ClusterSize };

/// Replaces the id ops in `root` with constants, or with what `read` gives.
void lowerIds(
    mlir::Operation *root,
    llvm::function_ref<mlir::Value(CodeBuilder &, Id, mlir::gpu::Dimension)>
        read,
    bool keepsThreadIndex = false);

struct KernelTraits {
  /// The abi::KernelFlags that one of the target's own ops calls for.
  llvm::function_ref<int64_t(mlir::Operation *)> getFlags;
  /// Makes the function a kernel, with bounds on its block.
  llvm::function_ref<void(mlir::LLVM::LLVMFuncOp, BlockSize)> mark;
};

/// Turns the merged gpu.module into a builtin.module of LLVM kernels, the
/// device module. Launches that are left get dropped with the rest of the host.
void emitDeviceModule(mlir::ModuleOp host, const KernelTraits &traits,
                      Convention convention, bool dropHost);
mlir::ModuleOp getDeviceModule(mlir::ModuleOp host);

/// Replaces `op` with `compute`, which sees scalars of f32 or f64.
void replaceByElement(
    mlir::Operation *op,
    llvm::function_ref<mlir::Value(CodeBuilder &, const Values &)> compute);

/// Calls a library for the math that has no exact instruction. `spell` gets C's
/// name for the function on doubles, and gives the library's, or nothing to
/// leave the op to LLVM.
void callMathLibrary(
    mlir::ModuleOp module,
    llvm::function_ref<std::string(mlir::Operation *, llvm::StringRef name,
                                   bool isDouble)>
        spell);

/// The function whose address `op` calls, or "" for any other call.
inline llvm::StringRef getIndirectCallee(mlir::LLVM::CallOp op) {
  if (op.getCallee())
    return "";
  auto address = op.getOperand(0).getDefiningOp<mlir::LLVM::AddressOfOp>();
  return address ? address.getGlobalName() : "";
}

/// The op that a math library's call stands for.
mlir::Value emulateMathCall(CodeBuilder &b, llvm::StringRef name,
                            mlir::ValueRange arguments);

/// Makes the device module a gpu.module for the reference engine. Kernels have
/// `kernelAttr`, and in `sizeAttr` the only block size that they take.
mlir::LogicalResult emulateDeviceModule(
    mlir::ModuleOp host, llvm::StringRef kernelAttr, llvm::StringRef sizeAttr,
    llvm::function_ref<mlir::LogicalResult(mlir::gpu::GPUModuleOp)>
        emulateInstructions);

} // namespace heddle

#endif // HEDDLE_TARGETS_GPU_LOWERING_H
