// Adds a version of a kernel for arguments that do not overlap.

#include "heddle/Support/AbiBuilder.h"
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

/// The addresses of a memref's first byte and of the one past its last.
static std::pair<Value, Value> getExtent(CodeBuilder &b, Value memref) {
  auto metadata = b.make<memref::ExtractStridedMetadataOp>(memref);
  Value zero = b.index(0);
  Value least = metadata.getOffset();
  Value end = b.add(least, 1);
  for (auto [size, stride] :
       llvm::zip(metadata.getSizes(), metadata.getStrides())) {
    Value reach = b.mul(b.add(size, -1), stride);
    least = b.add(least, b.make<arith::MinSIOp>(reach, zero));
    end = b.add(end, b.make<arith::MaxSIOp>(reach, zero));
  }
  Value base = b.make<memref::ExtractAlignedPointerAsIndexOp>(memref);
  int64_t bytes = getByteSize(getElementTypeOrSelf(memref));
  return {b.add(base, b.mul(least, bytes)), b.add(base, b.mul(end, bytes))};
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
    for (auto [first, second] : pairs) {
      auto [firstBegin, firstEnd] = getExtent(b, inBody(first));
      auto [secondBegin, secondEnd] = getExtent(b, inBody(second));
      apart = b.make<arith::AndIOp>(
          apart, b.make<arith::OrIOp>(
                     b.compare(Predicate::ule, firstEnd, secondBegin),
                     b.compare(Predicate::ule, secondEnd, firstBegin)));
    }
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
