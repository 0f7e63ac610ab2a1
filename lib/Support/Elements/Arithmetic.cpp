// The vector ops that compute.

#include "ElementBuilder.h"

#include <numeric>

using namespace mlir;
using namespace heddle;

static Values splitElementwise(ElementBuilder &b, Operation *op) {
  size_t count = getPositions(op->getResult(0).getType()).size();
  Values results(count * op->getNumResults());
  for (size_t i : llvm::seq(count)) {
    Operation *scalar = b.clone(*op);
    for (OpOperand &operand : scalar->getOpOperands())
      if (isa<VectorType>(operand.get().getType()))
        operand.set(b.element(operand.get(), i));
    for (OpResult result : scalar->getResults()) {
      result.setType(getElementTypeOrSelf(result));
      results[result.getResultNumber() * count + i] = result;
    }
  }
  return results;
}

/// Little-endian, as all of Heddle's CPUs are.
static Values splitBitCast(ElementBuilder &b, vector::BitCastOp op) {
  Type to = op.getType().getElementType();
  int64_t toBits = to.getIntOrFloatBitWidth();
  int64_t fromBits = op.getSourceVectorType().getElementTypeBitWidth();
  Type wide = b.getIntegerType(std::lcm(fromBits, toBits));
  int64_t wideBits = wide.getIntOrFloatBitWidth();
  Values source = b.elements(op.getSource());
  Values results;
  for (ArrayRef rest(source); !rest.empty();) {
    Value joined = b.zero(wide);
    for (int64_t shift = 0; shift < wideBits; shift += fromBits) {
      Value bits = b.createOrFold<arith::BitcastOp>(b.getIntegerType(fromBits),
                                                    rest.consume_front());
      joined = b.createOrFold<arith::OrIOp>(
          joined,
          b.createOrFold<arith::ShLIOp>(b.castInteger(bits, wide, false),
                                        b.integer(wide, shift)));
    }
    for (int64_t shift = 0; shift < wideBits; shift += toBits)
      results.push_back(b.createOrFold<arith::BitcastOp>(
          to, b.castInteger(b.createOrFold<arith::ShRUIOp>(
                                joined, b.integer(wide, shift)),
                            b.getIntegerType(toBits))));
  }
  return results;
}

/// Assumes that the operands have the accumulator's element type.
static Values splitContraction(ElementBuilder &b, vector::ContractionOp op) {
  Position bounds;
  op.getIterationBounds(bounds);
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  Values totals = b.elements(op.getAcc());
  for (const Position &p :
       getPositions(VectorType::get(bounds, b.getI1Type()))) {
    Value product =
        vector::makeArithReduction(b, b.getLoc(), vector::CombiningKind::MUL,
                                   b.at(op.getLhs(), maps[0].compose(p)),
                                   b.at(op.getRhs(), maps[1].compose(p)));
    Value &total = totals[getLinear(op.getAccType(), maps[2].compose(p))];
    total =
        vector::makeArithReduction(b, b.getLoc(), op.getKind(), total, product);
  }
  return totals;
}

std::optional<Values> heddle::splitArithmetic(ElementBuilder &b,
                                              Operation *op) {
  auto below = [&](ValueRange bounds) {
    return mapResult(op, [&](Position position) {
      position.resize(bounds.size());
      Value inside;
      for (auto [index, bound] : llvm::zip(position, bounds))
        inside = b.both(inside, b.compare(Predicate::sgt, bound, index));
      return inside;
    });
  };
  return TypeSwitch<Operation *, std::optional<Values>>(op)
      .Case([&](arith::ConstantOp constant) -> std::optional<Values> {
        auto dense = dyn_cast<DenseElementsAttr>(constant.getValue());
        if (!dense)
          return std::nullopt;
        Values elements;
        for (Attribute element : dense.getValues<Attribute>())
          elements.push_back(
              b.make<arith::ConstantOp>(cast<TypedAttr>(element)));
        return elements;
      })
      .Case([&](vector::StepOp) {
        return mapResult(op, [&](const Position &p) { return b.index(p[0]); });
      })
      .Case([&](vector::CreateMaskOp) { return below(op->getOperands()); })
      .Case([&](vector::ConstantMaskOp mask) {
        return below(
            llvm::map_to_vector(mask.getMaskDimSizes(),
                                [&](int64_t size) { return b.index(size); }));
      })
      .Case([&](vector::FMAOp fma) {
        return mapResult(op, [&](const Position &p) {
          return b.make<math::FmaOp>(b.at(fma.getLhs(), p),
                                     b.at(fma.getRhs(), p),
                                     b.at(fma.getAcc(), p));
        });
      })
      .Case([&](vector::ReductionOp reduction) {
        Value total = reduction.getAcc();
        for (Value element : b.elements(reduction.getVector()))
          total = total ? vector::makeArithReduction(b, b.getLoc(),
                                                     reduction.getKind(), total,
                                                     element)
                        : element;
        return Values{total};
      })
      .Case([&](vector::ContractionOp o) { return splitContraction(b, o); })
      .Case([&](vector::BitCastOp cast) { return splitBitCast(b, cast); })
      .Default([&](Operation *) -> std::optional<Values> {
        if (op->hasTrait<OpTrait::Elementwise>() ||
            isa<ExchangeOp, gpu::SubgroupReduceOp>(op))
          return splitElementwise(b, op);
        return std::nullopt;
      });
}
