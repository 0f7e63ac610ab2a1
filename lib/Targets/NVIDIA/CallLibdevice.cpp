// Calls libdevice for the math that has no exact instruction.

#include "heddle/Support/Elements.h"
#include "heddle/Support/SimpleMath.h"
#include "heddle/Targets/NVIDIA/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_CALLLIBDEVICE
#include "heddle/Targets/NVIDIA/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// libdevice's name for what `op` computes in f64, or nothing if LLVM does it.
static StringRef getFunctionName(Operation *op) {
  static constexpr StringRef kFunctions[] = {
      "acos",  "acosh", "asin", "asinh", "atan", "atan2", "atanh", "cbrt",
      "cos",   "cosh",  "erf",  "erfc",  "exp",  "exp2",  "expm1", "log",
      "log10", "log1p", "log2", "pow",   "sin",  "sinh",  "tan",   "tanh"};
  // LLVM would subtract a rounded product.
  if (isa<arith::RemFOp, LLVM::FRemOp>(op))
    return "fmod";
  if (isa<math::PowFOp>(op))
    return "pow";
  StringRef name = op->getName().getStringRef();
  bool isMath = name.consume_front("math.") || name.consume_front("llvm.intr.");
  return isMath && llvm::is_contained(kFunctions, name) ? name : "";
}

/// Whether the IR allows, and libdevice has, a faster and looser form for f32.
static bool mayApproximate(Operation *op, StringRef name) {
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
  return flagged &&
         bitEnumContainsAll(flagged.getFastMathFlagsAttr().getValue(),
                            arith::FastMathFlags::afn) &&
         llvm::is_contained(
             {"cos", "exp", "log", "log10", "log2", "pow", "sin", "tan"}, name);
}

/// Replaces `op` with `compute`, which sees scalars of f32 or f64.
static void
replaceByElement(Operation *op,
                 function_ref<Value(CodeBuilder &, const Values &)> compute) {
  CodeBuilder b(op);
  Type type = op->getResult(0).getType();
  Type element = getElementTypeOrSelf(type);
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return type == element ? Values{operand} : extractElements(b, operand);
  });
  Values results;
  for (size_t i : llvm::seq(operands.front().size()))
    results.push_back(b.castFloat(
        compute(b, llvm::map_to_vector(operands,
                                       [&](const Values &elements) {
                                         return b.castFloat(
                                             elements[i], element.isF64()
                                                              ? element
                                                              : b.getF32Type());
                                       })),
        element));
  replaceOp(op, type == element
                    ? results.front()
                    : b.make<vector::FromElementsOp>(type, results));
}

static void lower(Operation *op) {
  if (auto root = dyn_cast<math::RsqrtOp>(op);
      root && !getElementTypeOrSelf(root).isF64())
    return replaceByElement(op, [](CodeBuilder &b, const Values &operands) {
      return b
          .make<LLVM::CallIntrinsicOp>(
              b.getF32Type(), b.getStringAttr("llvm.nvvm.rsqrt.approx.f"),
              operands)
          .getResults();
    });
  StringRef name = getFunctionName(op);
  if (name.empty())
    return;
  replaceByElement(op, [&](CodeBuilder &b, const Values &operands) {
    Type type = operands.front().getType();
    StringRef form = type.isF32() && mayApproximate(op, name) ? "fast_" : "";
    return b
        .make<ExternCallOp>(
            type, ("__nv_" + form + name + (type.isF32() ? "f" : "")).str(),
            operands, IntegerAttr(), /*pure=*/true)
        .getResult();
  });
}

namespace {
struct CallLibdevicePass : heddle::impl::CallLibdeviceBase<CallLibdevicePass> {
  void runOnOperation() override {
    expandSimpleMath(getOperation());
    llvm::for_each(collect<Operation *>(getOperation()), lower);
  }
};
} // namespace
