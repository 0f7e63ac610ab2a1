// Builds run-time tests of whether memory is shared.

#include "heddle/Support/Overlap.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace heddle;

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
  base.getDefiningOp()->setAttr(kComparedAttr, b.getUnitAttr());
  int64_t bytes = getByteSize(getElementTypeOrSelf(memref));
  return {b.add(base, b.mul(least, bytes)), b.add(base, b.mul(end, bytes))};
}

Value heddle::areDisjoint(CodeBuilder &b, Value first, Value second) {
  auto [begin, end] = getExtent(b, first);
  auto [otherBegin, otherEnd] = getExtent(b, second);
  Value isBefore = b.compare(Predicate::ule, end, otherBegin);
  return b.make<arith::OrIOp>(isBefore,
                              b.compare(Predicate::ule, otherEnd, begin));
}

Value heddle::hasDistinctElements(CodeBuilder &b, Value memref) {
  Value all = b.boolean(true);
  if (cast<MemRefType>(memref.getType()).getLayout().isIdentity())
    return all;
  auto metadata = b.make<memref::ExtractStridedMetadataOp>(memref);
  Values sizes = getValueOrCreateConstantIndexOp(
      b, b.getLoc(), metadata.getConstifiedMixedSizes());
  Values steps = getValueOrCreateConstantIndexOp(
      b, b.getLoc(), metadata.getConstifiedMixedStrides());
  for (Value &step : steps)
    step = b.createOrFold<arith::MaxSIOp>(step, b.sub(b.index(0), step));
  // Each step must pass all that the steps up to its own size can reach.
  for (auto [dim, step] : llvm::enumerate(steps)) {
    Value reach = b.index(0);
    for (auto [other, lesser] : llvm::enumerate(steps))
      if (other != dim)
        reach = b.add(reach, b.select(b.compare(Predicate::sle, lesser, step),
                                      b.mul(lesser, b.add(sizes[other], -1)),
                                      b.index(0)));
    all = b.bitAnd(all, b.createOrFold<arith::OrIOp>(
                            b.compare(Predicate::sle, sizes[dim], 1),
                            b.compare(Predicate::slt, reach, step)));
  }
  return all;
}
