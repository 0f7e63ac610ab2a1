// Lowers the math ops that LLVM has no exact instructions for.

#include "Formulas.h"
#include "Library.h"
#include "heddle/Support/SimpleMath.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERMATH
#define GEN_PASS_DEF_PINMATH
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;
using formulas::Expr;
using formulas::MathBuilder;

namespace {
struct MathFunction {
  /// In the C library, for doubles.
  StringRef name;
  /// Its formula, if it has one.
  Expr (*unary)(Expr) = nullptr;
  Expr (*binary)(Expr, Expr) = nullptr;
  bool coversDouble = false;
};
} // namespace

static const MathFunction kFunctions[] = {
    {.name = "acos"},
    {.name = "acosh"},
    {.name = "asin"},
    {.name = "asinh"},
    {.name = "atan", .unary = formulas::atan},
    {.name = "atan2", .binary = formulas::atan2},
    {.name = "atanh"},
    {.name = "cbrt"},
    {.name = "cos", .unary = formulas::cos, .coversDouble = true},
    {.name = "cosh", .unary = formulas::cosh, .coversDouble = true},
    {.name = "erf", .unary = formulas::erf},
    {.name = "erfc", .unary = formulas::erfc},
    {.name = "exp", .unary = formulas::exp, .coversDouble = true},
    {.name = "exp2", .unary = formulas::exp2, .coversDouble = true},
    {.name = "expm1", .unary = formulas::expm1, .coversDouble = true},
    {.name = "log", .unary = formulas::log, .coversDouble = true},
    {.name = "log10", .unary = formulas::log10, .coversDouble = true},
    {.name = "log1p", .unary = formulas::log1p, .coversDouble = true},
    {.name = "log2", .unary = formulas::log2, .coversDouble = true},
    {.name = "pow", .binary = formulas::pow, .coversDouble = true},
    {.name = "sin", .unary = formulas::sin, .coversDouble = true},
    {.name = "sinh", .unary = formulas::sinh, .coversDouble = true},
    {.name = "tan", .unary = formulas::tan},
    {.name = "tanh", .unary = formulas::tanh},
};

static const MathFunction *findFunction(Operation *op) {
  StringRef name = isa<math::PowFOp>(op) ? "pow" : op->getName().stripDialect();
  const auto *found = llvm::find_if(
      kFunctions, [&](const MathFunction &f) { return f.name == name; });
  return found == std::end(kFunctions) ? nullptr : found;
}

static Expr computeOnDevice(const MathFunction &function,
                            ArrayRef<Expr> operands) {
  Expr x = operands[0];
  if (x.b->hasFma() && (function.coversDouble || !x.isDouble())) {
    if (function.unary)
      return function.unary(x);
    if (function.binary)
      return function.binary(x, operands[1]);
  }
  return formulas::callSleef(function.name, operands);
}

/// Replaces `op` with `compute`, which sees 1-D vectors of f32 or f64.
static void replaceFlat(MathBuilder &b, Operation *op,
                        function_ref<Expr(ArrayRef<Expr>)> compute) {
  Type type = op->getResult(0).getType();
  Type element = getElementTypeOrSelf(type);
  if (element.getIntOrFloatBitWidth() > 64)
    return;
  auto shaped = dyn_cast<VectorType>(type);
  auto flat = VectorType::get(shaped ? shaped.getNumElements() : 1, element);
  Type wide = element.isF64() ? flat : flat.clone(b.getF32Type());
  SmallVector<Expr> operands;
  for (Value operand : op->getOperands()) {
    operand = shaped ? b.createOrFold<vector::ShapeCastOp>(flat, operand)
                     : b.createOrFold<vector::BroadcastOp>(flat, operand);
    operand = b.castFloat(operand, wide);
    // Poison in an idle lane must not reach a branch.
    operands.emplace_back(b, b.isPortable() ? operand
                                            : b.make<LLVM::FreezeOp>(operand));
  }
  // Two registers at a time hide latency. With more, the temporaries spill.
  int64_t width = std::min(flat.getNumElements(), 2 * operands[0].getWidth());
  Expr computed = mapPieces(operands, width, [&](const Values &piece) {
    auto wrap = [&](Value value) { return Expr(b, value); };
    return compute(llvm::map_to_vector(piece, wrap)).value;
  });
  Value result = b.castFloat(computed.value, flat);
  replaceOp(op, shaped ? b.createOrFold<vector::ShapeCastOp>(shaped, result)
                       : b.createOrFold<vector::ExtractOp>(result, 0));
}

namespace {
struct PinMathPass : heddle::impl::PinMathBase<PinMathPass> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      if (isa_and_present<math::MathDialect>(op->getDialect()) &&
          (findFunction(op) ||
           isa<math::SincosOp, math::RsqrtOp, math::FPowIOp>(op)))
        op->setOperand(0, CodeBuilder(op).make<OpaqueOp>(op->getOperand(0)));
    });
  }
};

struct LowerMathPass : heddle::impl::LowerMathBase<LowerMathPass> {
  using Base::Base;

  void lower(Operation *op) {
    MathBuilder b(op, instructions);
    const MathFunction *function = findFunction(op);
    if (function && b.isPortable() &&
        !(function->coversDouble && function->unary && isOnDevice(op) &&
          getElementTypeOrSelf(op->getResult(0)).isF64()))
      return;
    if (function)
      replaceFlat(b, op, [&](ArrayRef<Expr> operands) {
        return isOnDevice(op) ? computeOnDevice(*function, operands)
                              : formulas::callLibm(function->name, operands);
      });
  }

  void runOnOperation() override {
    for (auto op : collect<OpaqueOp>(getOperation()))
      replaceOp(op, op.getValue());
    expandSimpleMath(getOperation());
    for (Operation *op : collect<Operation *>(getOperation()))
      if (isa_and_present<math::MathDialect>(op->getDialect()))
        lower(op);
  }
};
} // namespace
