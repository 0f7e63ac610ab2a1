// What printing and failing have in common on all targets.

#include "heddle/Support/Messages.h"

using namespace mlir;
using namespace heddle;

namespace {
class FormatChecker {
public:
  FormatChecker(CodeBuilder &b, gpu::PrintfOp op)
      : b(b), op(op), pending(op.getArgs()) {}

  FailureOr<SmallVector<PrintfConversion>> convertArguments() {
    StringRef rest = op.getFormat().split('\0').first;
    while (rest.contains('%')) {
      rest = rest.split('%').second;
      if (!rest.consume_front("%") && failed(convert(rest)))
        return failure();
    }
    return converted;
  }

private:
  /// Takes one conversion, without its '%', from the front of `text`.
  LogicalResult convert(StringRef &text) {
    StringRef start = text;
    text = text.ltrim("-+ #0");
    unsigned stars = 0;
    auto skipNumber = [&] {
      if (text.consume_front("*"))
        ++stars;
      else
        text = text.drop_while(llvm::isDigit);
    };
    skipNumber();
    if (text.consume_front("."))
      skipNumber();
    StringRef length =
        text.take_while([](char c) { return StringRef("hljzt").contains(c); });
    StringRef letter = text.substr(length.size(), 1);
    text = text.substr(length.size() + 1);
    converted.push_back({start.drop_back(text.size()), length, {}});

    for (; stars > 0; --stars)
      if (failed(takeInteger(32, /*isSigned=*/true)))
        return failure();
    static constexpr StringRef kLengths[] = {"",   "h", "hh", "l",
                                             "ll", "j", "z",  "t"};
    if (!letter.empty() && llvm::is_contained(kLengths, length)) {
      bool isWide = !length.empty() && length.front() != 'h';
      if (StringRef("diouxX").contains(letter))
        return takeInteger(isWide ? 64 : 32, letter == "d" || letter == "i");
      if (length.empty() && (letter == "c" || letter == "p"))
        return takeInteger(letter == "p" ? 64 : 32, /*isSigned=*/false);
      if (StringRef("aAeEfFgG").contains(letter) &&
          (length.empty() || length == "l"))
        return takeFloat();
    }
    return error() << "is not supported";
  }

  InFlightDiagnostic error() {
    return op.emitError() << "'%" << converted.back().text
                          << "' in the format ";
  }

  FailureOr<Value> take(bool wantsFloat) {
    if (pending.empty())
      return error() << "has no argument";
    Value value = pending.front();
    pending = pending.drop_front();
    if (isa<FloatType>(value.getType()) != wantsFloat)
      return error() << "cannot print " << value.getType();
    return value;
  }

  LogicalResult takeInteger(unsigned width, bool isSigned) {
    FailureOr<Value> value = take(/*wantsFloat=*/false);
    if (failed(value))
      return failure();
    Type type = value->getType();
    if (type.isInteger())
      value = b.bridge(*value, b.getIntegerType(type.getIntOrFloatBitWidth()));
    isSigned &= !type.isInteger(1) && !type.isUnsignedInteger();
    converted.back().arguments.push_back(
        b.castInteger(*value, b.getIntegerType(width), isSigned));
    return success();
  }

  LogicalResult takeFloat() {
    FailureOr<Value> value = take(/*wantsFloat=*/true);
    if (failed(value))
      return failure();
    converted.back().arguments.push_back(b.castFloat(*value, b.getF64Type()));
    return success();
  }

  CodeBuilder &b;
  gpu::PrintfOp op;
  ValueRange pending;
  SmallVector<PrintfConversion> converted;
};
} // namespace

FailureOr<SmallVector<PrintfConversion>>
heddle::convertPrintfArguments(CodeBuilder &b, gpu::PrintfOp op) {
  return FormatChecker(b, op).convertArguments();
}

Origin Origin::of(cf::AssertOp op) {
  Location loc = op.getLoc();
  while (auto call = dyn_cast<CallSiteLoc>(loc))
    loc = call.getCallee();
  StringRef function =
      getKernelName(op->getParentOfType<FunctionOpInterface>());
  if (auto named = dyn_cast<NameLoc>(loc))
    function = named.getName();
  auto place = loc->findInstanceOf<FileLineColLoc>();
  return {place ? place.getFilename().str() : "heddle",
          place ? place.getLine() : 0, function.str()};
}

void heddle::guardDivisions(Operation *root,
                            function_ref<void(CodeBuilder &, Value)> guard) {
  for (Operation *op : collect<Operation *>(root)) {
    if (!isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp>(
            op) ||
        matchPattern(op->getOperand(1), m_NonZero()))
      continue;
    CodeBuilder b(op);
    Value isZero = b.compare(Predicate::eq, op->getOperand(1), 0);
    if (auto type = dyn_cast<VectorType>(isZero.getType()))
      isZero = b.make<vector::ReductionOp>(
          vector::CombiningKind::OR,
          b.createOrFold<vector::ShapeCastOp>(
              VectorType::get(type.getNumElements(), b.getI1Type()), isZero));
    guard(b, isZero);
  }
}

void heddle::assertNoDivisionByZero(Operation *root) {
  guardDivisions(root, [](CodeBuilder &b, Value isZero) {
    b.make<cf::AssertOp>(b.negate(isZero), "integer division by zero");
  });
}
