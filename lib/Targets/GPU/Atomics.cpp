// Lowers the atomics and polling loops of kernels.

#include "heddle/Support/Atomics.h"
#include "heddle/Analysis/Polling.h"
#include "heddle/Support/AbiBuilder.h"
#include "heddle/Targets/GPU/Lowering.h"

using namespace mlir;
using namespace heddle;

static bool isAtomic(Operation *op) {
  return isa<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(op);
}

static Value getMemref(Operation *atomic) {
  return *llvm::find_if(atomic->getOperands(), [](Value value) {
    return isa<MemRefType>(value.getType());
  });
}

static bool isInWorkgroup(Operation *atomic) {
  return isWorkgroupMemory(cast<MemRefType>(getMemref(atomic).getType()));
}

/// Whether code in `root` could learn from an atomic in that memory how far
/// another thread has got.
static bool acquires(Operation *root, bool inWorkgroup) {
  return findOp(root, [&](Operation *op) {
    if (auto load = dyn_cast<LLVM::LoadOp>(op))
      return load.getOrdering() != LLVM::AtomicOrdering::not_atomic;
    if (auto loop = dyn_cast<scf::WhileOp>(op))
      return isPollingLoop(loop);
    return isa<CallOpInterface, LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp>(op) ||
           (isAtomic(op) && !op->use_empty() &&
            isInWorkgroup(op) == inWorkgroup);
  });
}

static void fence(CodeBuilder &b, StringRef scope) {
  b.make<LLVM::FenceOp>(LLVM::AtomicOrdering::acq_rel, scope);
}

/// LLVM's back end ignores the ordering of most atomics, hence the fences.
template <typename OpT>
static Value updateAtomically(CodeBuilder &b, OpT op, Value pointer,
                              bool releases, const AtomicTraits &traits) {
  AtomicMode mode = {LLVM::AtomicOrdering::monotonic, isInWorkgroup(op)
                                                          ? traits.blockScope
                                                          : traits.deviceScope};
  if (releases)
    fence(b, mode.scope);
  auto rmw = dyn_cast<memref::AtomicRMWOp>(*op);
  std::optional<LLVM::AtomicBinOp> native =
      rmw && (!traits.isNative || traits.isNative(rmw)) ? getNativeKind(rmw)
                                                        : std::nullopt;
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

/// Whether `memref` is in a thread's own memory.
static Value isPrivate(CodeBuilder &b, Value memref, Value pointer,
                       StringRef test) {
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
  if (test.empty() || root.getDefiningOp<memref::GetGlobalOp>())
    return b.boolean(false);
  return b.intrinsic(test, pointer, b.getI1Type());
}

template <typename OpT>
static void lower(OpT op, bool releases, const AtomicTraits &traits) {
  CodeBuilder b(op);
  Value pointer = b.address(op.getMemref(), op.getIndices());
  auto updatePlainly = [&] {
    Value old = b.load(op.getType(), pointer);
    b.store(applyUpdate(b, op, old), pointer);
    return Values{old};
  };
  auto update = [&] {
    return Values{updateAtomically(b, op, pointer, releases, traits)};
  };
  Value isOwn = isPrivate(b, op.getMemref(), pointer, traits.privateTest);
  replaceOp(op, matchPattern(isOwn, m_Zero()) ? update()
                : matchPattern(isOwn, m_One())
                    ? updatePlainly()
                    : b.ifElse(isOwn, op.getType(), updatePlainly, update));
}

static void lowerDevice(gpu::GPUModuleOp device, bool launchesOverlap,
                        const AtomicTraits &traits) {
  // All is decided first, since lowering makes ops that look like acquires.
  DenseMap<std::pair<Operation *, int>, bool> known;
  SmallVector<std::pair<Operation *, bool>> atomics;
  for (Operation *op :
       llvm::filter_to_vector(collect<Operation *>(device), isAtomic)) {
    bool inWorkgroup = isInWorkgroup(op);
    Operation *audience = op->getParentOfType<gpu::GPUFuncOp>();
    if (!audience || (launchesOverlap && !inWorkgroup))
      audience = device;
    auto [entry, isNew] = known.try_emplace({audience, inWorkgroup});
    if (isNew)
      entry->second = acquires(audience, inWorkgroup);
    atomics.emplace_back(op, entry->second);
  }
  for (scf::WhileOp loop :
       llvm::filter_to_vector(collect<scf::WhileOp>(device), isPollingLoop)) {
    CodeBuilder b(loop.getLoc(), loop.getAfterBody());
    if (traits.pause)
      traits.pause(b);
    // This keeps a plain load in the loop.
    fence(b, traits.deviceScope);
  }
  for (auto [op, releases] : atomics)
    TypeSwitch<Operation *>(op)
        .Case<memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
            [&](auto typed) { lower(typed, releases, traits); });
}

void heddle::lowerGpuAtomics(ModuleOp module, const AtomicTraits &traits) {
  bool launchesOverlap = findOp(module, [](Operation *op) {
    auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
    return launch ? launch.getAsyncToken() != nullptr
                  : op->getName().getDialectNamespace() == "async";
  });
  for (auto device : module.getOps<gpu::GPUModuleOp>())
    lowerDevice(device, launchesOverlap, traits);
}
