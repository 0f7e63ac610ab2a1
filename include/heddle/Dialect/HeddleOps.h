// The ops and attributes that Heddle's passes hand to each other.

#ifndef HEDDLE_DIALECT_HEDDLEOPS_H
#define HEDDLE_DIALECT_HEDDLEOPS_H

#include "heddle/Support/Upstream.h"

#include "heddle/Dialect/HeddleDialect.h.inc"
#define GET_OP_CLASSES
#include "heddle/Dialect/HeddleOps.h.inc"

namespace heddle {

/// On a kernel: its block size, with 0 for a dimension that is not known.
inline constexpr llvm::StringLiteral kBlockSizeAttr = "heddle.block_size";
/// On a kernel, and on its entry function: the name that the user knows it by.
inline constexpr llvm::StringLiteral kNameAttr = "heddle.name";
/// On a kernel: it is on the vector engine, and its body runs a whole block.
inline constexpr llvm::StringLiteral kVectorAttr = "heddle.vector";
/// On a kernel whose blocks are fused along x: the length of one block's rows.
inline constexpr llvm::StringLiteral kFusedRowAttr = "heddle.fused_row";
/// On a host global: the copies that outlining makes are the same memory.
inline constexpr llvm::StringLiteral kHostGlobalAttr = "heddle.host_global";
/// On the buffers through which a matrix product passes its operands.
inline constexpr llvm::StringLiteral kOperandAttr = "heddle.operand";
/// On the address of an element that a matrix op loads or stores.
inline constexpr llvm::StringLiteral kMatrixAttr = "heddle.matrix";
/// On a host op that is to be checked: its number in the table of sites.
inline constexpr llvm::StringLiteral kSiteAttr = "heddle.site";

/// On a kernel: the indices and descriptors among its arguments fit 32 bits.
inline constexpr llvm::StringLiteral kNarrowAttr = "heddle.narrow";
/// On an exchange that is a plain shuffle: its gpu::ShuffleMode and its offset.
inline constexpr llvm::StringLiteral kShuffleAttr = "heddle.shuffle";
/// On a gpu.subgroup_reduce that gives the mask of the lanes that reach it.
inline constexpr llvm::StringLiteral kBallotAttr = "heddle.ballot";

/// What is known of a kernel's block size.
struct BlockSize {
  /// 0 where not known.
  std::array<int32_t, 3> dims = {0, 0, 0};
  /// The length of one block's rows if blocks are fused, else 0.
  int32_t fusedRow = 0;

  /// Of the kernel `function`; nothing is known in any other function.
  static BlockSize of(mlir::Operation *function);
  /// 0 if not known.
  int64_t threads() const { return int64_t{dims[0]} * dims[1] * dims[2]; }
  int64_t maxThreads() const;
  /// Whether the number of threads is known to be.
  bool isMultipleOf(int64_t count) const;
};

bool isOnDevice(mlir::Operation *op);

/// Whether `op` is, or holds, a point where the whole block meets.
bool hasBlockSync(mlir::Operation *op);

/// Whether `op` is a loop in which a thread can go round without some barrier.
bool canSkipBarrier(mlir::Operation *op);

/// Whether `op` needs the threads of its subgroup, and no others.
bool isSubgroupOp(mlir::Operation *op);

/// Whether `op` is of the NVVM dialect, or calls such an intrinsic.
bool isNvvmOp(mlir::Operation *op);

/// Whether `op` is of the ROCDL dialect.
bool isRocdlOp(mlir::Operation *op);

/// Whether `op` calls the emulation of a GPU's instruction.
bool isEmulatedOp(mlir::Operation *op);

/// Whether `op` gives each thread its own id.
bool isThreadId(mlir::Operation *op);

/// The name that the user knows a kernel by.
llvm::StringRef getKernelName(mlir::Operation *kernel);

/// Tells `--profile` of code at `loc` that will run slowly.
void remarkSlow(mlir::Location loc, const llvm::Twine &message);

/// The symbol of a kernel's abi::Kernel.
std::string getDescriptorName(llvm::StringRef module, llvm::StringRef kernel);

/// Every op of the given type in `root`, inner ops first, for passes that
/// rewrite as they go.
template <typename OpT>
llvm::SmallVector<OpT> collect(mlir::Operation *root) {
  llvm::SmallVector<OpT> ops;
  root->walk([&](OpT op) { ops.push_back(op); });
  return ops;
}

/// The launches of each kernel in `module`, which may be none.
llvm::MapVector<mlir::gpu::GPUFuncOp,
                llvm::SmallVector<mlir::gpu::LaunchFuncOp>>
findLaunches(mlir::ModuleOp module);

/// Makes `launch` start `kernel`.
void setKernel(mlir::gpu::LaunchFuncOp launch, mlir::gpu::GPUFuncOp kernel);

/// The ops in `root`, itself included.
int64_t countOps(mlir::Operation *root);

/// The first op in `root`, or `root` itself, that passes `test`; else null.
mlir::Operation *findOp(mlir::Operation *root,
                        llvm::function_ref<bool(mlir::Operation *)> test);

} // namespace heddle

#endif // HEDDLE_DIALECT_HEDDLEOPS_H
