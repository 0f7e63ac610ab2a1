// The vector ops that only move elements.

#include "ElementBuilder.h"

using namespace mlir;
using namespace heddle;

/// Whether `position` starts with the indices `chosen`, as an i1.
static Value startsWith(CodeBuilder &b, ArrayRef<int64_t> position,
                        ArrayRef<OpFoldResult> chosen) {
  Value matches = b.boolean(true);
  for (auto [index, wanted] : llvm::zip(position, chosen)) {
    std::optional<int64_t> constant = getConstantIntValue(wanted);
    Value equal = constant
                      ? b.boolean(*constant == index)
                      : b.compare(Predicate::eq, cast<Value>(wanted), index);
    matches = b.createOrFold<arith::AndIOp>(matches, equal);
  }
  return matches;
}

std::optional<Values> heddle::splitMovement(ElementBuilder &b, Operation *op) {
  return TypeSwitch<Operation *, std::optional<Values>>(op)
      .Case<vector::ShapeCastOp, vector::ToElementsOp>(
          [&](auto) { return b.elements(op->getOperand(0)); })
      .Case([&](vector::FromElementsOp) { return Values(op->getOperands()); })
      .Case([&](vector::BroadcastOp broadcast) {
        auto source = dyn_cast<VectorType>(broadcast.getSourceType());
        ArrayRef<int64_t> shape =
            source ? source.getShape() : ArrayRef<int64_t>();
        return mapResult(op, [&](Position position) {
          position.erase(position.begin(), position.end() - shape.size());
          for (auto [index, size] : llvm::zip(position, shape))
            index %= size;
          return b.at(broadcast.getSource(), position);
        });
      })
      .Case([&](vector::ExtractOp extract) {
        Values all = b.elements(extract.getSource());
        size_t count = getPositions(extract.getType()).size();
        if (!extract.hasDynamicPosition()) {
          Position first(extract.getStaticPosition());
          first.resize(extract.getSourceVectorType().getRank());
          int64_t start = getLinear(extract.getSourceVectorType(), first);
          return Values(
              ArrayRef(all).slice(std::max<int64_t>(start, 0), count));
        }
        Values chosen(all.begin(), all.begin() + count);
        for (auto [i, position] :
             llvm::enumerate(getPositions(extract.getSourceVectorType())))
          chosen[i % count] = b.createOrFold<arith::SelectOp>(
              startsWith(b, position, extract.getMixedPosition()), all[i],
              chosen[i % count]);
        return chosen;
      })
      .Case([&](vector::InsertOp insert) {
        SmallVector<OpFoldResult> chosen = insert.getMixedPosition();
        return mapResult(op, [&](const Position &position) {
          Value inserted = b.at(insert.getValueToStore(),
                                ArrayRef(position).drop_front(chosen.size()));
          Value old = b.at(insert.getDest(), position);
          if (!insert.hasDynamicPosition())
            return ArrayRef(position).take_front(chosen.size()) ==
                           insert.getStaticPosition()
                       ? inserted
                       : old;
          return b.select(startsWith(b, position, chosen), inserted, old);
        });
      })
      .Case([&](vector::ShuffleOp shuffle) {
        Values all = b.elements(shuffle.getV1());
        all.append(b.elements(shuffle.getV2()));
        size_t row =
            getPositions(shuffle.getType()).size() / shuffle.getMask().size();
        Values chosen;
        for (int64_t index : shuffle.getMask())
          llvm::append_range(
              chosen,
              ArrayRef(all).slice(std::max<int64_t>(index, 0) * row, row));
        return chosen;
      })
      .Case([&](vector::TransposeOp transpose) {
        Position inverse = invertPermutationVector(transpose.getPermutation());
        return mapResult(op, [&](const Position &position) {
          return b.at(transpose.getVector(),
                      applyPermutation(position, inverse));
        });
      })
      .Case([&](vector::InterleaveOp interleave) {
        Values mixed;
        for (auto [even, odd] : llvm::zip(b.elements(interleave.getLhs()),
                                          b.elements(interleave.getRhs())))
          mixed.append({even, odd});
        return mixed;
      })
      .Case([&](vector::DeinterleaveOp deinterleave) {
        Values all = b.elements(deinterleave.getSource());
        Values sorted(all.size());
        for (auto [i, element] : llvm::enumerate(all))
          sorted[i % 2 * all.size() / 2 + i / 2] = element;
        return sorted;
      })
      .Case([&](vector::ExtractStridedSliceOp slice) {
        Position offsets = getI64SubArray(slice.getOffsets());
        return mapResult(op, [&](Position position) {
          for (auto [index, offset] : llvm::zip(position, offsets))
            index += offset;
          return b.at(slice.getSource(), position);
        });
      })
      .Case([&](vector::InsertStridedSliceOp slice) {
        Values all = b.elements(slice.getDest());
        for (const Position &from : getPositions(slice.getSourceVectorType())) {
          Position to = getI64SubArray(slice.getOffsets());
          for (auto [index, offset] :
               llvm::zip(llvm::reverse(to), llvm::reverse(from)))
            index += offset;
          all[getLinear(slice.getType(), to)] =
              b.at(slice.getValueToStore(), from);
        }
        return all;
      })
      .Default(std::nullopt);
}
