// Lowers the math ops that LLVM has no exact instructions for.

#include "heddle/Support/CodeBuilder.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERMATH
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

namespace {
struct MathFunction {
  StringRef op;
  /// In the C library and in SLEEF, for doubles.
  StringRef name;
  /// SLEEF's error bound in tenths of an ULP. Empty where SLEEF overflows
  /// before the true result does, so the C library must serve.
  StringRef accuracy = "u10";
};
} // namespace

static const MathFunction kFunctions[] = {
    {"math.acos", "acos"},   {"math.acosh", "acosh", ""},
    {"math.asin", "asin"},   {"math.asinh", "asinh", ""},
    {"math.atan", "atan"},   {"math.atan2", "atan2"},
    {"math.atanh", "atanh"}, {"math.cbrt", "cbrt"},
    {"math.cos", "cos"},     {"math.cosh", "cosh", ""},
    {"math.erf", "erf"},     {"math.erfc", "erfc", "u15"},
    {"math.exp", "exp"},     {"math.exp2", "exp2"},
    {"math.expm1", "expm1"}, {"math.log", "log"},
    {"math.log10", "log10"}, {"math.log1p", "log1p", ""},
    {"math.log2", "log2"},   {"math.powf", "pow"},
    {"math.sin", "sin"},     {"math.sinh", "sinh", ""},
    {"math.tan", "tan"},     {"math.tanh", "tanh"},
};

static Value callPure(CodeBuilder &b, const Twine &name, ValueRange operands) {
  return b
      .make<ExternCallOp>(operands[0].getType(), name.str(), operands,
                          IntegerAttr(), /*pure=*/true)
      .getResult();
}

/// Applies `apply` to pieces of `width` elements of the 1-D vectors `operands`.
static Value mapPieces(CodeBuilder &b, ValueRange operands, int64_t width,
                       function_ref<Value(Values)> apply) {
  int64_t size = cast<VectorType>(operands[0].getType()).getNumElements();
  Value result = b.zero(operands[0].getType());
  for (int64_t first = 0; first < size; first += width) {
    SmallVector<int64_t> lanes;
    for (int64_t lane : llvm::seq(width))
      lanes.push_back(std::min(first + lane, size - 1));
    Value piece = apply(llvm::map_to_vector(
        operands, [&](Value operand) { return b.shuffle(operand, lanes); }));
    piece = b.shuffle(
        piece, llvm::to_vector(llvm::seq(std::min(width, size - first))));
    result =
        b.make<vector::InsertStridedSliceOp>(piece, result, first, int64_t{1});
  }
  return result;
}

namespace {
struct LowerMathPass : heddle::impl::LowerMathBase<LowerMathPass> {
  using Base::Base;

  /// On 1-D vectors of f32 or f64.
  Value call(CodeBuilder &b, const MathFunction &function, ValueRange operands,
             bool onDevice) {
    bool isSingle = getElementTypeOrSelf(operands[0]).isF32();
    if (!onDevice || function.accuracy.empty())
      return mapPieces(b, operands, 1, [&](Values piece) -> Value {
        Type type = piece[0].getType();
        for (Value &operand : piece)
          operand = b.make<vector::ExtractOp>(operand, 0);
        return b.make<vector::BroadcastOp>(
            type, callPure(b, function.name + (isSingle ? "f" : ""), piece));
      });
    int64_t bits = instructions == "avx512f" ? 512
                   : instructions == "avx2"  ? 256
                                             : 128;
    int64_t width = bits / (isSingle ? 32 : 64);
    return mapPieces(b, operands, width, [&](const Values &piece) {
      return callPure(b,
                      "Sleef_" + function.name + (isSingle ? "f" : "d") +
                          Twine(width) + "_" + function.accuracy + instructions,
                      piece);
    });
  }

  void lower(Operation *op, const MathFunction &function) {
    CodeBuilder b(op);
    Type type = op->getResult(0).getType();
    Type element = getElementTypeOrSelf(type);
    if (element.getIntOrFloatBitWidth() > 64)
      return;
    auto shaped = dyn_cast<VectorType>(type);
    auto flat = VectorType::get(shaped ? shaped.getNumElements() : 1, element);
    Type wide = element.isF64() ? flat : flat.clone(b.getF32Type());
    Values operands;
    for (Value operand : op->getOperands())
      operands.push_back(b.castFloat(
          shaped ? b.createOrFold<vector::ShapeCastOp>(flat, operand)
                 : b.createOrFold<vector::BroadcastOp>(flat, operand),
          wide));
    Value result = b.castFloat(
        call(b, function, operands, op->getParentOfType<gpu::GPUModuleOp>()),
        flat);
    replaceOp(op, shaped ? b.createOrFold<vector::ShapeCastOp>(shaped, result)
                         : b.createOrFold<vector::ExtractOp>(result, 0));
  }

  void runOnOperation() override {
    for (auto op : collect<math::SincosOp>(getOperation())) {
      CodeBuilder b(op);
      replaceOp(op, {b.make<math::SinOp>(op.getOperand()),
                     b.make<math::CosOp>(op.getOperand())});
    }
    for (Operation *op : collect<Operation *>(getOperation())) {
      StringRef name = op->getName().getStringRef();
      const auto *function = llvm::find_if(
          kFunctions, [&](const MathFunction &f) { return f.op == name; });
      if (function != std::end(kFunctions))
        lower(op, *function);
      else if (isa<math::IsInfOp, math::IsNormalOp>(op))
        classify(op);
    }
  }

  /// Upstream has no lowering of these two.
  static void classify(Operation *op) {
    llvm::FPClassTest test =
        isa<math::IsInfOp>(op) ? llvm::fcInf : llvm::fcNormal;
    replaceOp(op, {CodeBuilder(op).make<LLVM::IsFPClass>(
                      op->getResult(0).getType(), op->getOperand(0), test)});
  }
};
} // namespace
