// Expands the math and the types that SPIR-V, or upstream's way to it, lacks.

#include "Llvmpipe.h"
#include "heddle/Support/SimpleMath.h"
#include "heddle/Targets/Vulkan/Passes.h"

#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_EXPANDFORVULKAN
#include "heddle/Targets/Vulkan/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

using arith::CmpFPredicate;

static Value toBits(CodeBuilder &b, Value real) {
  return b.make<arith::BitcastOp>(
      b.getIntegerType(real.getType().getIntOrFloatBitWidth()), real);
}

/// By its bits, since a driver need not keep NaNs in mind.
static Value isNan(CodeBuilder &b, Value real) {
  bool isDouble = real.getType().isF64();
  Value bits = toBits(b, isDouble ? real : b.castFloat(real, b.getF32Type()));
  APInt infinity =
      APFloat::getInf(isDouble ? APFloat::IEEEdouble() : APFloat::IEEEsingle())
          .bitcastToAPInt();
  return b.compare(Predicate::ugt,
                   b.bitAnd(bits, llvm::maxIntN(infinity.getBitWidth())),
                   infinity.getSExtValue());
}

/// Whether the op has no form for `type`, and is done in 32 or 64 bits.
static bool isWidened(Operation *op, Type type) {
  bool isMath = isa_and_present<math::MathDialect>(op->getDialect());
  if ((!isMath && !isa_and_present<arith::ArithDialect>(op->getDialect())) ||
      isa<arith::ConstantOp, arith::SelectOp, arith::BitcastOp, arith::AndIOp,
          arith::OrIOp, arith::XOrIOp>(op))
    return false;
  if (isPaddedInMemory(type))
    return !isa<arith::ExtUIOp, arith::ExtSIOp, arith::TruncIOp,
                math::CountLeadingZerosOp, math::CountTrailingZerosOp>(op) &&
           op->getNumResults() == 1;
  bool isCastOfF32 = isa<arith::ExtFOp, arith::TruncFOp>(op) &&
                     (op->getOperand(0).getType().isF32() ||
                      op->getResult(0).getType().isF32());
  return (type.isBF16() && !isCastOfF32) || (type.isF16() && isMath);
}

static bool readsSigns(Operation *op) {
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return stringifyEnum(compare.getPredicate()).starts_with("s");
  return isa<arith::DivSIOp, arith::RemSIOp, arith::ShRSIOp, arith::MinSIOp,
             arith::MaxSIOp, arith::SIToFPOp, arith::IndexCastOp, math::AbsIOp>(
      op);
}

static void widen(Operation *op) {
  CodeBuilder b(op);
  auto getWide = [&](Value value) -> Type {
    if (isa<FloatType>(value.getType()))
      return b.getF32Type();
    return b.getIntegerType(value.getType().getIntOrFloatBitWidth() > 32 ? 64
                                                                         : 32);
  };
  auto convert = [&](Value value, Type type) {
    return isa<FloatType>(type) ? b.castFloat(value, type)
                                : b.castInteger(value, type, readsSigns(op));
  };
  SmallVector<OpResult> results;
  if (!isa<arith::CmpIOp, arith::CmpFOp, math::IsNaNOp, math::IsInfOp,
           math::IsFiniteOp>(op))
    results = llvm::filter_to_vector(op->getResults(), [&](Value result) {
      return isWidened(op, result.getType());
    });
  for (OpOperand *operand :
       llvm::filter_to_vector(llvm::make_pointer_range(op->getOpOperands()),
                              [&](OpOperand *operand) {
                                return isWidened(op, operand->get().getType());
                              }))
    operand->set(convert(operand->get(), getWide(operand->get())));
  b.setInsertionPointAfter(op);
  for (OpResult result : results) {
    auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
    Type narrow = result.getType();
    result.setType(getWide(result));
    Value narrowed = convert(result, narrow);
    for (OpOperand *use : uses)
      use->set(narrowed);
  }
}

/// Vulkan counts the bits of 32 only.
static Value countOnes(CodeBuilder &b, Value value) {
  Type type = value.getType();
  Value count = b.i32(0);
  for (unsigned bit = 0; bit < type.getIntOrFloatBitWidth(); bit += 32)
    count = b.add(
        count, b.make<math::CtPopOp>(b.castInteger(
                   b.createOrFold<arith::ShRUIOp>(value, b.integer(type, bit)),
                   b.getI32Type(), /*isSigned=*/false)));
  return b.castInteger(count, type);
}

static Value countLeadingZeros(CodeBuilder &b, Value value) {
  Type type = value.getType();
  for (unsigned shift = 1; shift < type.getIntOrFloatBitWidth(); shift *= 2)
    value = b.make<arith::OrIOp>(
        value, b.make<arith::ShRUIOp>(value, b.integer(type, shift)));
  return countOnes(b, b.make<arith::XOrIOp>(value, b.integer(type, -1)));
}

/// By squaring, as upstream's function does for the other targets.
static Value raise(CodeBuilder &b, Value base, Value power) {
  Type type = base.getType();
  bool isReal = isa<FloatType>(type);
  auto times = [&](Value lhs, Value rhs) {
    return isReal ? b.make<arith::MulFOp>(lhs, rhs) : b.mul(lhs, rhs);
  };
  Value one = isReal ? b.real(type, 1) : b.integer(type, 1);
  Value isNegative = b.compare(Predicate::slt, power, 0);
  Values start = {
      one, base,
      b.select(isNegative, b.sub(b.zero(power.getType()), power), power)};
  Value result =
      b.whileLoop(
           start, ValueRange(start).getTypes(),
           [&](ValueRange state) {
             return concat({b.compare(Predicate::ne, state[2], 0), state});
           },
           [&](ValueRange state) {
             Value isOdd = b.compare(Predicate::ne, b.bitAnd(state[2], 1), 0);
             return Values{b.select(isOdd, times(state[0], state[1]), state[0]),
                           times(state[1], state[1]), b.udiv(state[2], 2)};
           })
          .front();
  if (isReal)
    return b.select(isNegative, b.make<arith::DivFOp>(one, result), result);
  Value isUnit = b.compare(Predicate::eq, b.make<math::AbsIOp>(base), 1);
  return b.select(isNegative, b.select(isUnit, result, b.zero(type)), result);
}

/// GLSL's FMin and FMax do not order the two zeros, and differ on NaNs.
static Value pick(CodeBuilder &b, Operation *op) {
  bool isMax = isa<arith::MaximumFOp, arith::MaxNumFOp>(op);
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  Value lhsBits = toBits(b, lhs), rhsBits = toBits(b, rhs);
  Value tie = isMax ? b.bitAnd(lhsBits, rhsBits)
                    : b.make<arith::OrIOp>(lhsBits, rhsBits);
  Value decider = isa<arith::MaximumFOp, arith::MinimumFOp>(op) ? lhs : rhs;
  Value takesLhs = b.make<arith::OrIOp>(
      b.make<arith::CmpFOp>(isMax ? CmpFPredicate::OGT : CmpFPredicate::OLT,
                            lhs, rhs),
      isNan(b, decider));
  return b.select(b.make<arith::CmpFOp>(CmpFPredicate::OEQ, lhs, rhs),
                  b.make<arith::BitcastOp>(lhs.getType(), tie),
                  b.select(takesLhs, lhs, rhs));
}

static Value classify(CodeBuilder &b, LLVM::IsFPClass op) {
  auto type = cast<FloatType>(op.getIn().getType());
  auto getBits = [&](const APFloat &value) {
    return value.bitcastToAPInt().getSExtValue();
  };
  int64_t infinity = getBits(APFloat::getInf(type.getFloatSemantics()));
  Value exponent = b.bitAnd(toBits(b, op.getIn()), infinity);
  if (op.getBit() == llvm::fcNormal)
    return b.bitAnd(b.compare(Predicate::ne, exponent, 0),
                    b.compare(Predicate::ne, exponent, infinity));
  return op.getBit() == llvm::fcInf ? b.make<math::IsInfOp>(op.getIn())
                                    : Value();
}

/// Null if the op can stay.
static Value expand(CodeBuilder &b, Operation *op) {
  return TypeSwitch<Operation *, Value>(op)
      .Case<arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp,
            arith::MinNumFOp>([&](auto) { return pick(b, op); })
      .Case([&](math::CtPopOp o) { return countOnes(b, o.getOperand()); })
      .Case([&](math::CountLeadingZerosOp o) {
        return countLeadingZeros(b, o.getOperand());
      })
      .Case([&](math::CountTrailingZerosOp o) {
        Value x = o.getOperand();
        return countOnes(
            b, b.bitAnd(b.add(x, -1),
                        b.make<arith::XOrIOp>(x, b.integer(x.getType(), -1))));
      })
      .Case<math::IPowIOp, math::FPowIOp>(
          [&](auto o) { return raise(b, o.getLhs(), o.getRhs()); })
      .Case([&](math::TruncOp o) {
        return b.make<math::CopySignOp>(
            b.make<math::FloorOp>(b.make<math::AbsFOp>(o.getOperand())),
            o.getOperand());
      })
      .Case([&](math::PowFOp o) {
        // GLSL leaves open what 0 to the power of 0 is.
        Value isZero = b.make<arith::CmpFOp>(CmpFPredicate::OEQ, o.getRhs(),
                                             b.zero(o.getType()));
        return b.select(isZero, b.real(o.getType(), 1),
                        b.clone(*op)->getResult(0));
      })
      .Case([&](math::IsFiniteOp o) {
        return b.make<arith::CmpFOp>(
            CmpFPredicate::OLT, b.make<math::AbsFOp>(o.getOperand()),
            b.real(o.getOperand().getType(), INFINITY));
      })
      .Case([&](arith::RemSIOp o) {
        // Upstream gets the sign wrong for the least integer.
        return b.sub(
            o.getLhs(),
            b.mul(b.make<arith::DivSIOp>(o.getLhs(), o.getRhs()), o.getRhs()));
      })
      .Case([&](math::IsNaNOp o) { return isNan(b, o.getOperand()); })
      .Case([&](arith::CmpFOp o) -> Value {
        if (o.getPredicate() != CmpFPredicate::ORD &&
            o.getPredicate() != CmpFPredicate::UNO)
          return {};
        Value either =
            b.make<arith::OrIOp>(isNan(b, o.getLhs()), isNan(b, o.getRhs()));
        return o.getPredicate() == CmpFPredicate::UNO ? either
                                                      : b.negate(either);
      })
      .Case([&](LLVM::SelectOp o) {
        return b.select(o.getCondition(), o.getTrueValue(), o.getFalseValue());
      })
      .Case([&](LLVM::FreezeOp o) { return o.getVal(); })
      .Case([&](LLVM::ConstantOp o) {
        auto value = dyn_cast<TypedAttr>(o.getValue());
        return value && value.getType() == o.getType()
                   ? b.make<arith::ConstantOp>(value)
                   : Value();
      })
      .Default(Value());
}

/// GLSL has these for 32 bits at most.
static bool isTranscendental(Operation *op) {
  using namespace math;
  return isa<AcosOp, AcoshOp, AsinOp, AsinhOp, AtanOp, Atan2Op, AtanhOp, CbrtOp,
             CosOp, CoshOp, ErfOp, ErfcOp, ExpOp, Exp2Op, ExpM1Op, LogOp,
             Log10Op, Log1pOp, Log2Op, PowFOp, SinOp, SinhOp, TanOp, TanhOp>(
      op);
}

/// Vulkan's own `tanh` overflows, and upstream would lose a small operand of
/// `expm1` or `log1p`.
static bool isApproximated(StringRef name) {
  return llvm::is_contained({"math.atan2", "math.cbrt", "math.erf", "math.erfc",
                             "math.expm1", "math.log1p", "math.tanh"},
                            name);
}

static void
rewriteEach(Operation *root,
            function_ref<Value(CodeBuilder &, Operation *)> rewrite) {
  for (Operation *op : collect<Operation *>(root)) {
    CodeBuilder b(op);
    if (Value result = rewrite(b, op))
      replaceOp(op, result);
  }
}

static LogicalResult expandAll(gpu::GPUModuleOp module) {
  expandSimpleMath(module);
  if (Operation *op = findOp(module, [](Operation *op) {
        return isTranscendental(op) && op->getResult(0).getType().isF64();
      }))
    return op->emitError() << "Vulkan has no '" << op->getName() << "' for f64";
  rewriteEach(module, [](CodeBuilder &b, Operation *op) {
    auto test = dyn_cast<LLVM::IsFPClass>(op);
    return test ? classify(b, test) : Value();
  });
  llvm::for_each(collect<Operation *>(module), widen);

  RewritePatternSet patterns(module.getContext());
  populateMathPolynomialApproximationPatterns(patterns, isApproximated);
  math::populateExpansionPatterns(patterns, {"clampf"});
  arith::populateExpandBFloat16Patterns(patterns);
  (void)applyPatternsGreedily(module, std::move(patterns));
  rewriteEach(module, expand);
  return success();
}

namespace {
struct ExpandForVulkanPass
    : heddle::impl::ExpandForVulkanBase<ExpandForVulkanPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(expandAll(getOperation())))
      return signalPassFailure();
    if (VulkanTraits(traits).has("llvmpipe")) {
      llvmpipe::hideZeros(getOperation());
      llvmpipe::hideExtensions(getOperation());
    }
  }
};
} // namespace
