// Gives offloaded launches copies of their buffers on the device.

#include "Nest.h"
#include "heddle/Loops/Passes.h"
#include "heddle/Support/AbiBuilder.h"
#include "heddle/Support/Overlap.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace heddle {
#define GEN_PASS_DEF_MIRRORBUFFERS
#include "heddle/Loops/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static bool isMemRef(Value value) {
  return isa<BaseMemRefType>(value.getType());
}

/// The memrefs from outside `root` that it uses, and whether it may write to
/// each.
static llvm::MapVector<Value, bool> findUses(Operation *root) {
  llvm::MapVector<Value, bool> uses;
  root->walk([&](Operation *op) {
    for (Value memref : op->getOperands())
      if (isMemRef(memref) && !isDefinedIn(memref, root) &&
          !isa<memref::DimOp>(op))
        uses[memref] |=
            !isa<memref::LoadOp, vector::LoadOp, vector::TransferReadOp>(op);
  });
  return uses;
}

/// The memrefs that can be reached after `op` in ways that this pass cannot
/// see.
static Values findEscapes(Operation *op) {
  if (op->hasAttr(kOffloadedAttr) || op->hasAttr(kComparedAttr))
    return {};
  if (isa<gpu::GPUDialect>(op->getDialect()))
    return llvm::to_vector(llvm::make_first_range(findUses(op)));
  auto call = dyn_cast<func::CallOp>(op);
  // A library may keep what it is given, unless it only prints it.
  bool isKept =
      call &&
      cast<FunctionOpInterface>(cast<CallOpInterface>(op).resolveCallable())
          .isExternal() &&
      !call.getCallee().starts_with("print");
  if (isKept || op->getName().getDialectNamespace() == "mpi" ||
      isa<memref::ExtractAlignedPointerAsIndexOp, UnrealizedConversionCastOp>(
          op))
    return llvm::filter_to_vector(op->getOperands(), isMemRef);
  auto store = dyn_cast<memref::StoreOp>(op);
  return store && isMemRef(store.getValue()) ? Values{store.getValue()}
                                             : Values();
}

/// `memref`, in the buffer at `base`.
static Value rebase(CodeBuilder &b, Value memref, Value base) {
  auto metadata = b.make<memref::ExtractStridedMetadataOp>(memref);
  auto type = cast<MemRefType>(memref.getType());
  auto [strides, offset] = type.getStridesAndOffset();
  auto mix = [&](ArrayRef<int64_t> known, ValueRange values) {
    SmallVector<OpFoldResult> mixed;
    for (auto [number, value] : llvm::zip(known, values))
      mixed.push_back(ShapedType::isDynamic(number) ? OpFoldResult(value)
                                                    : b.getIndexAttr(number));
    return mixed;
  };
  return b.make<memref::ReinterpretCastOp>(
      type,
      b.memrefAt(base, cast<MemRefType>(metadata.getBaseBuffer().getType())),
      mix(offset, metadata.getOffset()).front(),
      mix(type.getShape(), metadata.getSizes()),
      mix(strides, metadata.getStrides()));
}

static void useMirrors(gpu::LaunchOp launch) {
  AbiBuilder b(launch);
  for (auto [memref, writes] : findUses(launch)) {
    if (!isa<MemRefType>(memref.getType()))
      continue;
    Value base =
        b.call("heddleUseOnDevice",
               {b.where(), b.make<BasePointerOp>(memref), b.i32(writes)},
               b.pointerType());
    replaceAllUsesInRegionWith(memref, rebase(b, memref, base),
                               launch.getBody());
  }
}

namespace {
struct MirrorBuffersPass : heddle::impl::MirrorBuffersBase<MirrorBuffersPass> {
  /// Whether an offloaded launch may run during `op`.
  bool launches(Operation *root) const {
    return findOp(root, [&](Operation *op) {
      auto call = dyn_cast<CallOpInterface>(op);
      return op->hasAttr(kOffloadedAttr) ||
             (call && launching.contains(call.resolveCallable()));
    });
  }

  /// Each stretch of host code between launches first asks for its buffers.
  void visit(Operation *op) {
    if (op->hasAttr(kOffloadedAttr))
      return useMirrors(cast<gpu::LaunchOp>(op));
    if (launches(op)) {
      for (Region &region : op->getRegions())
        for (Operation *inner :
             llvm::to_vector(llvm::make_pointer_range(region.getOps())))
          visit(inner);
      return;
    }
    AbiBuilder b(op);
    bool returnsToLibrary =
        isa<func::ReturnOp>(op) && b.getFunction().isPublic();
    if (!returnsToLibrary &&
        (isMemoryEffectFree(op) || isa<memref::DeallocOp>(op)))
      return;
    for (auto [memref, writes] : findUses(op))
      b.call("heddleUseOnHost", {b.where(), b.base(memref), b.i32(writes)});
  }

  /// In any function, since a buffer may outlive the one that makes it.
  void track(Operation *op) {
    AbiBuilder b(op);
    if (auto dealloc = dyn_cast<memref::DeallocOp>(op))
      b.call("heddleStopMirroring",
             {b.where(), b.base(dealloc.getMemref()), b.i32(false)});
    if (auto realloc = dyn_cast<memref::ReallocOp>(op))
      b.call("heddleStopMirroring",
             {b.where(), b.base(realloc.getSource()), b.i32(true)});
    for (Value memref : findEscapes(op))
      b.call("heddleStopMirroring", {b.where(), b.base(memref), b.i32(true)});
    auto alloc = dyn_cast<memref::AllocOp>(op);
    if (alloc && alloc.getType().getLayout().isIdentity()) {
      b.setInsertionPointAfter(op);
      // Elsewhere the host does not say when it writes.
      b.call("heddleStartMirroring",
             {b.view(alloc), b.i32(launches(op->getParentOp()))});
    }
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    // A copy of a whole buffer would undo what another thread writes to a part.
    if (!launches(module) || findOp(module, [](Operation *op) {
          return isa<func::ConstantOp>(op) ||
                 op->getName().getDialectNamespace() == "async";
        }))
      return markAllAnalysesPreserved();
    launching.clear();
    for (size_t known = -1;
         std::exchange(known, launching.size()) != launching.size();)
      for (auto function : module.getOps<FunctionOpInterface>())
        if (launches(function))
          launching.insert(function);

    Functions onDevice;
    module.walk([&](gpu::LaunchOp launch) { addCallees(launch, onDevice); });
    for (auto function : module.getOps<FunctionOpInterface>()) {
      if (onDevice.contains(function))
        continue;
      SmallVector<Operation *> ops = llvm::filter_to_vector(
          collect<Operation *>(function),
          [](Operation *op) { return !op->getParentOfType<gpu::LaunchOp>(); });
      llvm::for_each(ops, [&](Operation *op) { track(op); });
      if (launching.contains(function))
        visit(function);
    }
  }

  DenseSet<Operation *> launching;
};
} // namespace
