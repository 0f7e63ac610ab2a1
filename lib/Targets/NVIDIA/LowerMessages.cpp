// Lowers gpu.printf, cf.assert and division by zero to PTX's system calls.

#include "heddle/Runtime/Abi.h"
#include "heddle/Support/KernelAbi.h"
#include "heddle/Support/Messages.h"
#include "heddle/Targets/NVIDIA/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERNVIDIAMESSAGES
#include "heddle/Targets/NVIDIA/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// CUDA's printf prints rubbish for any more.
static constexpr size_t kMaxPrintfArguments = 32;

/// Spells a conversion with the few lengths and letters that CUDA knows.
static FailureOr<std::string> respell(CodeBuilder &b,
                                      PrintfConversion &conversion) {
  StringRef front = conversion.text.drop_back(conversion.length.size() + 1);
  char letter = conversion.text.back();
  StringRef length = conversion.length;
  Value &value = conversion.arguments.back();
  std::string result = front.str();
  if (front.ends_with(".*")) {
    std::optional<int64_t> digits =
        getConstantIntValue(conversion.arguments.end()[-2]);
    if (!digits)
      return b.emitError(
          "on an NVIDIA GPU, the precision of a conversion must be constant");
    result = front.drop_back(2).str() +
             (*digits < 0 ? "" : "." + std::to_string(*digits));
  }
  if (length == "hh")
    value = b.castInteger(b.castInteger(value, b.getI8Type()), b.getI32Type(),
                          letter == 'd' || letter == 'i');
  else if (length == "h")
    result += "h";
  else if (!length.empty() && value.getType().isInteger())
    result += "ll";
  if (front.ends_with(".*"))
    conversion.arguments.erase(conversion.arguments.end() - 2);
  return result + (letter == 'F' ? 'f' : letter);
}

static LogicalResult lower(gpu::PrintfOp op) {
  CodeBuilder b(op);
  std::optional<SmallVector<PrintfConversion>> conversions =
      convertPrintfArguments(b, op);
  if (!conversions)
    return failure();
  std::string format;
  Values arguments;
  const char *copied = op.getFormat().begin();
  for (PrintfConversion &conversion : *conversions) {
    std::optional<std::string> spelling = respell(b, conversion);
    if (!spelling)
      return failure();
    format.append(copied, conversion.text.begin()).append(*spelling);
    copied = conversion.text.end();
    arguments.append(conversion.arguments);
  }
  format.append(copied, op.getFormat().end());
  if (arguments.size() > kMaxPrintfArguments)
    return op.emitError() << "on an NVIDIA GPU, a printf takes at most "
                          << kMaxPrintfArguments << " arguments";

  Value buffer = b.stackSlot(b.getI64Type(), std::ssize(arguments) + 1);
  for (auto [argument, offset] : llvm::zip(
           arguments, KernelAbi::getOffsets(ValueRange(arguments).getTypes())))
    b.store(argument, b.advance(buffer, b.getI8Type(), offset));
  b.call("vprintf", {b.string(format), buffer}, b.getI32Type());
  op.erase();
  return success();
}

static void lower(cf::AssertOp op) {
  CodeBuilder b(op);
  Origin origin = Origin::of(op);
  b.ifThen(b.negate(op.getArg()), [&] {
    b.call("__assertfail",
           {b.string(op.getMsg()), b.string(origin.file), b.i32(origin.line),
            b.string(origin.function), /*bytes of a character*/ b.i64(1)});
  });
  op.erase();
}

/// The driver would drop the oldest output in silence.
static void countPrints(gpu::GPUModuleOp device) {
  auto prints = collect<gpu::PrintfOp>(device);
  if (prints.empty())
    return;
  CodeBuilder top(device.getLoc(), device.getBody());
  auto counter = top.make<LLVM::GlobalOp>(
      top.getI32Type(), /*isConstant=*/false, LLVM::Linkage::External,
      abi::kPrintCounter, top.getI32IntegerAttr(0));
  for (gpu::PrintfOp op : prints) {
    CodeBuilder b(op);
    Value earlier = b.make<LLVM::AtomicRMWOp>(
        LLVM::AtomicBinOp::add, b.make<LLVM::AddressOfOp>(counter), b.i32(1),
        LLVM::AtomicOrdering::monotonic, "device");
    b.make<cf::AssertOp>(
        b.compare(Predicate::ult, earlier, abi::kMaxGpuPrints),
        "a GPU keeps only " + std::to_string(abi::kMaxGpuPrints) +
            " calls of gpu.printf between waits; use --target cpu");
  }
}

namespace {
struct LowerNvidiaMessagesPass
    : heddle::impl::LowerNvidiaMessagesBase<LowerNvidiaMessagesPass> {
  using Base::Base;

  void runOnOperation() override {
    if (limitOutput)
      countPrints(getOperation());
    assertNoDivisionByZero(getOperation());
    for (auto op : collect<cf::AssertOp>(getOperation()))
      lower(op);
    for (auto op : collect<gpu::PrintfOp>(getOperation()))
      if (failed(lower(op)))
        return signalPassFailure();
  }
};
} // namespace
