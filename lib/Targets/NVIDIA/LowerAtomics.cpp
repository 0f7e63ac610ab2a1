// Lowers the atomics and polling loops of kernels.

#include "heddle/Analysis/Polling.h"
#include "heddle/Support/AbiBuilder.h"
#include "heddle/Support/Atomics.h"
#include "heddle/Targets/NVIDIA/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERNVIDIAATOMICS
#include "heddle/Targets/NVIDIA/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static constexpr StringLiteral kBlockScope = "block";
static constexpr StringLiteral kDeviceScope = "device";

static bool isAtomic(Operation *op) {
  return isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op);
}

static Value getMemref(Operation *atomic) {
  return *llvm::find_if(atomic->getOperands(), [](Value value) {
    return isa<MemRefType>(value.getType());
  });
}

static StringRef getScope(Operation *atomic) {
  return isWorkgroupMemory(cast<MemRefType>(getMemref(atomic).getType()))
             ? kBlockScope
             : kDeviceScope;
}

/// Whether code in `root` could learn from an atomic of `scope` how far another
/// thread has got.
static bool acquires(Operation *root, StringRef scope) {
  return findOp(root, [&](Operation *op) {
    if (auto load = dyn_cast<LLVM::LoadOp>(op))
      return load.getOrdering() != LLVM::AtomicOrdering::not_atomic;
    if (auto loop = dyn_cast<scf::WhileOp>(op))
      return isPollingLoop(loop);
    return isa<CallOpInterface, LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp>(op) ||
           (isAtomic(op) && !op->use_empty() && getScope(op) == scope);
  });
}

static void fence(CodeBuilder &b, StringRef scope) {
  b.make<LLVM::FenceOp>(LLVM::AtomicOrdering::acq_rel, scope);
}

/// LLVM's back end ignores the ordering of most atomics, hence the fences.
template <typename OpT>
static Value updateAtomically(CodeBuilder &b, OpT op, Value pointer,
                              bool releases) {
  AtomicMode mode = {LLVM::AtomicOrdering::monotonic, getScope(op)};
  if (releases)
    fence(b, mode.scope);
  auto rmw = dyn_cast<memref::AtomicRMWOp>(*op);
  std::optional<LLVM::AtomicBinOp> native =
      rmw ? getNativeKind(rmw) : std::nullopt;
  Value old =
      native ? b.make<LLVM::AtomicRMWOp>(*native, pointer, rmw.getValue(),
                                         mode.ordering, mode.scope)
             : updateByExchange(
                   b, pointer, op.getType(),
                   [&](Value seen) { return applyUpdate(b, op, seen); }, mode);
  if (!op->use_empty())
    fence(b, mode.scope);
  return old;
}

/// Whether `memref` is in a thread's own memory, where PTX has no atomics.
static Value isPrivate(CodeBuilder &b, Value memref, Value pointer) {
  Value root = getViewedMemRef(memref);
  if (isWorkgroupMemory(cast<MemRefType>(memref.getType())))
    return b.boolean(false);
  if (root.getDefiningOp<memref::AllocaOp>())
    return b.boolean(true);
  auto argument = dyn_cast<BlockArgument>(root);
  if (auto kernel = dyn_cast_if_present<gpu::GPUFuncOp>(
          argument ? argument.getOwner()->getParentOp() : nullptr))
    return b.boolean(
        llvm::is_contained(kernel.getPrivateAttributions(), argument));
  if (root.getDefiningOp<memref::GetGlobalOp>())
    return b.boolean(false);
  return b
      .make<LLVM::CallIntrinsicOp>(
          b.getI1Type(), b.getStringAttr("llvm.nvvm.isspacep.local"), pointer)
      .getResults();
}

template <typename OpT>
static void lower(OpT op, bool releases) {
  CodeBuilder b(op);
  Value pointer = b.address(op.getMemref(), op.getIndices());
  auto updatePlainly = [&] {
    Value old = b.load(op.getType(), pointer);
    b.store(applyUpdate(b, op, old), pointer);
    return Values{old};
  };
  auto update = [&] {
    return Values{updateAtomically(b, op, pointer, releases)};
  };
  Value isOwn = isPrivate(b, op.getMemref(), pointer);
  replaceOp(op, matchPattern(isOwn, m_Zero()) ? update()
                : matchPattern(isOwn, m_One())
                    ? updatePlainly()
                    : b.ifElse(isOwn, op.getType(), updatePlainly, update));
}

/// The fence keeps a plain load in the loop, and the sleep lets others run.
static void yieldInEachRound(scf::WhileOp loop) {
  constexpr int64_t kNanoseconds = 20;
  CodeBuilder b(loop.getLoc(), loop.getAfterBody());
  b.make<NVVM::NanosleepOp>(b.i32(kNanoseconds));
  fence(b, kDeviceScope);
}

namespace {
struct LowerNvidiaAtomicsPass
    : heddle::impl::LowerNvidiaAtomicsBase<LowerNvidiaAtomicsPass> {
  void lowerDevice(gpu::GPUModuleOp device, bool launchesOverlap) {
    // All is decided first, since lowering makes ops that look like acquires.
    DenseMap<std::pair<Operation *, StringRef>, bool> known;
    SmallVector<std::pair<Operation *, bool>> atomics;
    for (Operation *op :
         llvm::filter_to_vector(collect<Operation *>(device), isAtomic)) {
      StringRef scope = getScope(op);
      Operation *audience = op->getParentOfType<gpu::GPUFuncOp>();
      if (!audience || (launchesOverlap && scope == kDeviceScope))
        audience = device;
      auto [entry, isNew] = known.try_emplace({audience, scope});
      if (isNew)
        entry->second = acquires(audience, scope);
      atomics.emplace_back(op, entry->second);
    }
    llvm::for_each(
        llvm::filter_to_vector(collect<scf::WhileOp>(device), isPollingLoop),
        yieldInEachRound);
    for (auto [op, releases] : atomics)
      TypeSwitch<Operation *>(op)
          .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
              [&](auto typed) { lower(typed, releases); });
  }

  void runOnOperation() override {
    bool launchesOverlap = findOp(getOperation(), [](Operation *op) {
      auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
      return launch ? launch.getAsyncToken() != nullptr
                    : op->getName().getDialectNamespace() == "async";
    });
    for (auto device : getOperation().getOps<gpu::GPUModuleOp>())
      lowerDevice(device, launchesOverlap);
  }
};
} // namespace
