// Lowers gpu.printf and cf.assert to calls.

#include "heddle/Support/CodeBuilder.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERMESSAGES
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static bool isOnDevice(Operation *op) {
  return op->getParentOfType<gpu::GPUModuleOp>();
}

namespace {
/// Converts each argument to what its conversion reads, so that no format can
/// make the C library misread the stack or follow an integer as a pointer.
class FormatChecker {
public:
  FormatChecker(CodeBuilder &b, gpu::PrintfOp op)
      : b(b), op(op), pending(op.getArgs()) {}

  FailureOr<Values> convertArguments() {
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
    conversion = start.drop_back(text.size());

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
    return op.emitError() << "'%" << conversion << "' in the format ";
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
    converted.push_back(
        b.castInteger(*value, b.getIntegerType(width), isSigned));
    return success();
  }

  LogicalResult takeFloat() {
    FailureOr<Value> value = take(/*wantsFloat=*/true);
    if (failed(value))
      return failure();
    converted.push_back(b.castFloat(*value, b.getF64Type()));
    return success();
  }

  CodeBuilder &b;
  gpu::PrintfOp op;
  ValueRange pending;
  StringRef conversion;
  Values converted;
};
} // namespace

static LogicalResult lower(gpu::PrintfOp op) {
  CodeBuilder b(op);
  FailureOr<Values> arguments = FormatChecker(b, op).convertArguments();
  if (failed(arguments))
    return failure();
  // The subgroup's threads print together, in order.
  if (isOnDevice(op))
    b.make<SubgroupBarrierOp>();
  arguments->insert(arguments->begin(), b.string(op.getFormat()));
  b.make<ExternCallOp>(b.getI32Type(), "printf", *arguments,
                       b.getI32IntegerAttr(1));
  op.erase();
  return success();
}

/// "FILE:LINE: FUNCTION" of the innermost callee, as CUDA reports an assertion.
static std::string getOrigin(cf::AssertOp op) {
  Location loc = op.getLoc();
  while (auto call = dyn_cast<CallSiteLoc>(loc))
    loc = call.getCallee();
  StringRef function = op->getParentOfType<FunctionOpInterface>().getName();
  if (auto named = dyn_cast<NameLoc>(loc))
    function = named.getName();
  std::string place = formatLocation(loc);
  return (StringRef(place).rsplit(':').first + ": " + function).str();
}

static void lower(cf::AssertOp op) {
  CodeBuilder b(op);
  b.ifThen(b.negate(op.getArg()), [&] {
    if (!isOnDevice(op)) {
      b.call("heddleHostAssertFailed", {b.where(), b.string(op.getMsg())});
      return;
    }
    Values arguments = {b.where(), b.string(getOrigin(op)),
                        b.string(op.getMsg())};
    for (const Values &ids :
         {b.xyz<gpu::BlockIdOp>(), b.xyz<gpu::ThreadIdOp>()})
      for (Value id : ids)
        arguments.push_back(b.toStorage(id));
    b.call("heddleAssertFailed", arguments);
    b.make<SubgroupBarrierOp>();
    b.call("heddleAssertExit", {});
  });
  op.erase();
}

namespace {
struct LowerMessagesPass : heddle::impl::LowerMessagesBase<LowerMessagesPass> {
  void runOnOperation() override {
    for (auto op : collect<cf::AssertOp>(getOperation()))
      lower(op);
    for (auto op : collect<gpu::PrintfOp>(getOperation()))
      if (failed(lower(op)))
        return signalPassFailure();
  }
};
} // namespace
