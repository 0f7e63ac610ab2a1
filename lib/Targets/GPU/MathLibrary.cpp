// Calls a vendor's library for the math that has no exact instruction.

#include "heddle/Support/Elements.h"
#include "heddle/Support/SimpleMath.h"
#include "heddle/Targets/GPU/Lowering.h"

using namespace mlir;
using namespace heddle;

/// C's name for what `op` computes in f64, or nothing if LLVM does it.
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

void heddle::replaceByElement(
    Operation *op, function_ref<Value(CodeBuilder &, const Values &)> compute) {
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

void heddle::callMathLibrary(
    ModuleOp module,
    function_ref<std::string(Operation *, StringRef, bool)> spell) {
  expandSimpleMath(module);
  for (Operation *op : collect<Operation *>(module)) {
    StringRef name = getFunctionName(op);
    std::string callee =
        name.empty()
            ? ""
            : spell(op, name, getElementTypeOrSelf(op->getResult(0)).isF64());
    if (callee.empty())
      continue;
    replaceByElement(op, [&](CodeBuilder &b, const Values &operands) {
      return b
          .make<ExternCallOp>(operands.front().getType(), callee, operands,
                              IntegerAttr(), /*pure=*/true)
          .getResult();
    });
  }
}

Value heddle::emulateMathCall(CodeBuilder &b, StringRef name,
                              ValueRange arguments) {
  std::string opName = name == "fmod"  ? "arith.remf"
                       : name == "pow" ? "math.powf"
                                       : ("math." + name).str();
  return b.makeNamed(opName, arguments, arguments.front().getType());
}
