// Refuses what Heddle cannot run, by the name and line that the user wrote.

#include "heddle/Transforms/Passes.h"

#include "llvm/Support/ScopedPrinter.h"

namespace heddle {
#define GEN_PASS_DEF_CHECKSUPPORT
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static bool isSupportedDialect(StringRef name) {
  static constexpr StringRef kDialects[] = {
      "affine", "arith", "async",  "builtin", "cf",    "complex", "func",
      "gpu",    "index", "linalg", "llvm",    "math",  "memref",  "mpi",
      "nvgpu",  "nvvm",  "scf",    "ub",      "vector"};
  return llvm::is_contained(kDialects, name);
}

static bool isHostOp(Operation *op) {
  return llvm::is_contained({"async", "mpi"},
                            op->getName().getDialectNamespace()) ||
         op->getName().getStringRef() == "nvgpu.tma.create.descriptor" ||
         isa<gpu::LaunchOp, gpu::LaunchFuncOp, gpu::WaitOp, gpu::AllocOp,
             gpu::DeallocOp, gpu::MemcpyOp, gpu::MemsetOp, gpu::HostRegisterOp,
             gpu::HostUnregisterOp, gpu::SetDefaultDeviceOp>(op);
}

static bool isDeviceOp(Operation *op) {
  if (isNvvmOp(op) || op->getName().getDialectNamespace() == "nvgpu")
    return !isHostOp(op);
  return isa<gpu::ThreadIdOp, gpu::BlockIdOp, gpu::BlockDimOp, gpu::GridDimOp,
             gpu::GlobalIdOp, gpu::ClusterIdOp, gpu::ClusterDimOp,
             gpu::ClusterDimBlocksOp, gpu::ClusterBlockIdOp, gpu::LaneIdOp,
             gpu::SubgroupIdOp, gpu::SubgroupSizeOp, gpu::NumSubgroupsOp,
             gpu::BarrierOp, gpu::AllReduceOp, gpu::SubgroupReduceOp,
             gpu::ShuffleOp, gpu::RotateOp, gpu::SubgroupBroadcastOp,
             gpu::DynamicSharedMemoryOp, gpu::SubgroupMmaLoadMatrixOp,
             gpu::SubgroupMmaStoreMatrixOp, gpu::SubgroupMmaComputeOp,
             gpu::SubgroupMmaConstantMatrixOp, gpu::SubgroupMmaElementwiseOp,
             gpu::SubgroupMmaExtractThreadLocalOp,
             gpu::SubgroupMmaInsertThreadLocalOp>(op);
}

static bool isKnownOp(Operation *op) {
  StringRef name = op->getName().getStringRef();
  StringRef dialect = op->getName().getDialectNamespace();
  if (name == "amdgpu.raw_buffer_load" || name == "amdgpu.raw_buffer_store")
    return true;
  if (isa<ExternCallOp, StringOp, BasePointerOp>(op))
    return true;
  if (dialect == "gpu")
    return isHostOp(op) || isDeviceOp(op) ||
           isa<gpu::GPUModuleOp, gpu::GPUFuncOp, gpu::ReturnOp, gpu::YieldOp,
               gpu::PrintfOp>(op);
  return isSupportedDialect(dialect) && !isa<ModuleOp>(op);
}

/// The part of `type` that Heddle cannot compute with, or null.
static Type findUnsupportedType(Type type) {
  if (isa<TensorType>(type))
    return type;
  if (auto vector = dyn_cast<VectorType>(type); vector && vector.isScalable())
    return type;
  if (auto memref = dyn_cast<MemRefType>(type); memref && !memref.isStrided())
    return type;
  Type element = getElementTypeOrSelf(type);
  if (isa<FloatType>(element) && !LLVM::isCompatibleFloatingPointType(element))
    return element;
  return {};
}

/// Upstream leaves this to LLVM, whose error has no place.
static bool hasWrongMatrixSizes(Operation *op) {
  auto isWrong = [](Value matrix, uint64_t rows, uint64_t columns) {
    auto type = cast<VectorType>(matrix.getType());
    return type.getRank() != 1 ||
           static_cast<uint64_t>(type.getNumElements()) != rows * columns;
  };
  if (auto flip = dyn_cast<LLVM::MatrixTransposeOp>(op))
    return isWrong(flip.getMatrix(), flip.getRows(), flip.getColumns()) ||
           flip.getType() != flip.getMatrix().getType();
  auto product = dyn_cast<LLVM::MatrixMultiplyOp>(op);
  return product &&
         (isWrong(product.getLhs(), product.getLhsRows(),
                  product.getLhsColumns()) ||
          isWrong(product.getRhs(), product.getLhsColumns(),
                  product.getRhsColumns()) ||
          isWrong(product, product.getLhsRows(), product.getRhsColumns()));
}

/// Why `op` cannot run, as the end of a sentence; nothing if it can.
static std::optional<std::string> findObstacle(Operation *op) {
  if (!isKnownOp(op))
    return "";
  bool onDevice = isOnDevice(op);
  if (onDevice && isHostOp(op))
    return " in a kernel";
  if (!onDevice && isDeviceOp(op))
    return " outside a kernel";
  for (TypeRange types :
       {TypeRange(op->getOperandTypes()), TypeRange(op->getResultTypes())})
    for (Type type : types)
      if (Type unsupported = findUnsupportedType(type))
        return " on " + llvm::to_string(unsupported);
  if (hasWrongMatrixSizes(op))
    return " on vectors that do not have its sizes";
  if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op)) {
    if (launch.getAsyncObject())
      return " on a stream object";
  } else if (auto alloc = dyn_cast<gpu::AllocOp>(op)) {
    if (!alloc.getType().getLayout().isIdentity())
      return " with a layout";
  } else if (auto global = dyn_cast<LLVM::GlobalOp>(op)) {
    if (global.getAddrSpace() != 0)
      return " outside address space 0";
  }
  return std::nullopt;
}

namespace {
struct CheckSupportPass : heddle::impl::CheckSupportBase<CheckSupportPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    Operation *refused = findOp(getOperation(), [&](Operation *op) {
      return op != getOperation() && findObstacle(op);
    });
    if (!refused)
      return;
    refused->emitError() << "Heddle cannot run '" << refused->getName() << "'"
                         << findObstacle(refused).value_or("");
    signalPassFailure();
  }
};
} // namespace
