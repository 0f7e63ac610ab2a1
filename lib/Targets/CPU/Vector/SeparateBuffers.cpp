// Adds a version of a kernel for arguments that do not overlap.

#include "heddle/Support/AbiBuilder.h"
#include "heddle/Support/Overlap.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_SEPARATEBUFFERS
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// The kernel argument that `memref` is a view of, or null.
static BlockArgument getRoot(Value memref) {
  auto argument = dyn_cast<BlockArgument>(getViewedMemRef(memref));
  if (argument && isa<gpu::GPUFuncOp>(argument.getOwner()->getParentOp()) &&
      isa<MemRefType>(argument.getType()))
    return argument;
  return {};
}

/// Whether the loop reads one element of an argument in every round, and
/// writes to an argument that could be the same memory.
static bool rereadsElement(scf::ForOp loop) {
  auto isFixed = [&](Value value) {
    return loop.isDefinedOutsideOfLoop(value);
  };
  return llvm::any_of(loop.getOps<memref::LoadOp>(),
                      [&](memref::LoadOp load) {
                        return getRoot(load.getMemref()) &&
                               llvm::all_of(load->getOperands(), isFixed);
                      }) &&
         llvm::any_of(
             loop.getOps<memref::StoreOp>(),
             [](memref::StoreOp store) { return getRoot(store.getMemref()); });
}

namespace {
struct SeparateBuffersPass
    : heddle::impl::SeparateBuffersBase<SeparateBuffersPass> {
  void runOnOperation() override {
    gpu::GPUFuncOp kernel = getOperation();
    // reinterpret_cast can reach outside the extent of its source.
    if (!kernel.getBody().hasOneBlock() ||
        findOp(kernel, llvm::IsaPred<memref::ReinterpretCastOp>) ||
        llvm::none_of(collect<scf::ForOp>(kernel), rereadsElement))
      return markAllAnalysesPreserved();

    DenseSet<Value> written;
    kernel.walk([&](memref::StoreOp store) {
      written.insert(getRoot(store.getMemref()));
    });
    SmallVector<std::pair<Value, Value>> pairs;
    for (BlockArgument first : kernel.getArguments())
      for (Value second :
           kernel.getArguments().drop_front(first.getArgNumber() + 1))
        if (getRoot(first) && getRoot(second) &&
            (written.contains(first) || written.contains(second)))
          pairs.emplace_back(first, second);
    if (pairs.empty())
      return markAllAnalysesPreserved();

    Region original;
    original.takeBody(kernel.getBody());
    Block &body = kernel.getBody().emplaceBlock();
    for (Value argument : original.getArguments())
      body.addArgument(argument.getType(), argument.getLoc());
    auto inBody = [&](Value argument) {
      return body.getArgument(cast<BlockArgument>(argument).getArgNumber());
    };

    CodeBuilder b(kernel.getLoc(), &body);
    Value apart = b.boolean(true);
    for (auto [first, second] : pairs)
      apart = b.bitAnd(apart, areDisjoint(b, inBody(first), inBody(second)));
    auto copy = [&] { return b.inlineCopy(original, body.getArguments()); };
    b.ifElse(
        apart, {},
        [&] {
          for (auto [first, second] : pairs)
            b.make<LLVM::AssumeOp>(b.boolean(true),
                                   LLVM::AssumeSeparateStorageTag(),
                                   b.make<BasePointerOp>(inBody(first)),
                                   b.make<BasePointerOp>(inBody(second)));
          return copy();
        },
        copy);
    b.make<gpu::ReturnOp>();
  }
};
} // namespace
