// Lays out workgroup memory, and hoists private memory.

#include "heddle/Runtime/Abi.h"
#include "heddle/Support/CodeBuilder.h"
#include "heddle/Transforms/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_PLACEMEMORY
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

namespace {
/// The workgroup memory of one kernel, or what all kernels of a module share.
class WorkgroupLayout {
public:
  FailureOr<int64_t> reserve(MemRefType type, Location loc) {
    std::optional<int64_t> bytes = getStaticBytes(type);
    if (!bytes)
      return emitError(loc) << "workgroup memory needs a static size, which "
                            << type << " lacks; use gpu.dynamic_shared_memory";
    int64_t offset = end;
    end += llvm::alignTo(std::max<int64_t>(*bytes, 1), abi::kBufferAlignment);
    if (end > abi::kMaxWorkgroupBytes)
      return emitError(loc) << "the kernel needs " << end
                            << " bytes of workgroup memory; the limit is "
                            << abi::kMaxWorkgroupBytes;
    return offset;
  }

  /// Gives `buffer` a place, and replaces its uses.
  LogicalResult place(CodeBuilder b, Value buffer) {
    auto type = cast<MemRefType>(buffer.getType());
    FailureOr<int64_t> offset = reserve(type, b.getLoc());
    if (failed(offset))
      return failure();
    buffer.replaceAllUsesWith(b.make<WorkgroupMemoryOp>(type, *offset));
    return success();
  }

private:
  int64_t end = 0;
};
} // namespace

static LogicalResult placeGlobals(gpu::GPUModuleOp module,
                                  WorkgroupLayout &layout) {
  DenseMap<StringRef, int64_t> offsets;
  for (auto op : collect<memref::GetGlobalOp>(module)) {
    MemRefType type = op.getType();
    if (!isWorkgroupMemory(type))
      continue;
    CodeBuilder b(op);
    // An empty global is NVIDIA's older name for dynamic shared memory.
    if (type.getNumElements() == 0) {
      Value dynamic = b.dynamicSharedMemory();
      replaceOp(op, b.memrefAt(b.make<BasePointerOp>(dynamic), type));
      continue;
    }
    auto [entry, isNew] = offsets.try_emplace(op.getName());
    if (isNew) {
      FailureOr<int64_t> offset = layout.reserve(type, op.getLoc());
      if (failed(offset))
        return failure();
      entry->second = *offset;
    }
    replaceOp(op, {b.make<WorkgroupMemoryOp>(type, entry->second)});
  }
  for (auto global : collect<memref::GlobalOp>(module))
    if (isWorkgroupMemory(global.getType()))
      global.erase();
  return success();
}

/// An allocation in workgroup memory is one buffer for the whole block.
static LogicalResult placeAllocations(Operation *function,
                                      WorkgroupLayout &layout) {
  auto isShared = [](Value buffer) {
    auto type = dyn_cast<MemRefType>(buffer.getType());
    return type && isWorkgroupMemory(type);
  };
  for (Operation *op : collect<Operation *>(function)) {
    if (isa<memref::DeallocOp>(op) && isShared(op->getOperand(0))) {
      op->erase();
    } else if (isa<memref::AllocOp, memref::AllocaOp>(op) &&
               isShared(op->getResult(0))) {
      if (failed(layout.place(CodeBuilder(op), op->getResult(0))))
        return failure();
      op->erase();
    }
  }
  return success();
}

static LogicalResult placeAttributions(gpu::GPUFuncOp kernel,
                                       WorkgroupLayout &layout) {
  CodeBuilder b(kernel.getLoc(), &kernel.front());
  for (BlockArgument buffer : kernel.getWorkgroupAttributions())
    if (failed(layout.place(b, buffer)))
      return failure();
  for (BlockArgument buffer : kernel.getPrivateAttributions()) {
    auto type = cast<MemRefType>(buffer.getType());
    if (!getStaticBytes(type))
      return kernel.emitError() << "private memory needs a static size, which "
                                << type << " lacks";
    buffer.replaceAllUsesWith(b.make<memref::AllocaOp>(type));
  }
  kernel.front().eraseArguments(kernel.getNumArguments(),
                                kernel.front().getNumArguments() -
                                    kernel.getNumArguments());
  kernel->setAttr(gpu::GPUFuncOp::getNumWorkgroupAttributionsAttrName(),
                  b.getI64IntegerAttr(0));
  kernel.removeWorkgroupAttribAttrsAttr();
  kernel.removePrivateAttribAttrsAttr();
  return success();
}

/// An alloca in a loop would grow the stack in every round.
static LogicalResult hoistAllocas(FunctionOpInterface function) {
  int64_t total = 0;
  for (auto op : collect<memref::AllocaOp>(function)) {
    std::optional<int64_t> bytes = getStaticBytes(op.getType());
    if (!bytes)
      continue;
    total += *bytes;
    if (total > abi::kMaxPrivateBytes)
      return op.emitError() << "a thread needs " << total
                            << " bytes of private memory; the limit is "
                            << abi::kMaxPrivateBytes;
    op->moveBefore(&function.front(), function.front().begin());
  }
  return success();
}

static LogicalResult placeMemory(gpu::GPUModuleOp module) {
  WorkgroupLayout shared;
  if (failed(placeGlobals(module, shared)))
    return failure();
  for (auto function : module.getOps<func::FuncOp>())
    if (failed(placeAllocations(function, shared)) ||
        failed(hoistAllocas(function)))
      return failure();
  for (auto kernel : module.getOps<gpu::GPUFuncOp>()) {
    WorkgroupLayout own = shared;
    if (failed(placeAttributions(kernel, own)) ||
        failed(placeAllocations(kernel, own)) || failed(hoistAllocas(kernel)))
      return failure();
  }
  return success();
}

namespace {
struct PlaceMemoryPass : heddle::impl::PlaceMemoryBase<PlaceMemoryPass> {
  void runOnOperation() override {
    if (failed(placeMemory(getOperation())))
      signalPassFailure();
  }
};
} // namespace
