// Lowers messages, and the math that needs ROCm's device libraries.

#include "heddle/Support/Messages.h"
#include "heddle/Targets/AMD/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERAMDMESSAGES
#define GEN_PASS_DEF_CALLOCML
#include "heddle/Targets/AMD/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static LogicalResult lower(gpu::PrintfOp op) {
  constexpr size_t kArgumentsPerCall = 7;
  CodeBuilder b(op);
  std::optional<SmallVector<PrintfConversion>> conversions =
      convertPrintfArguments(b, op);
  if (!conversions)
    return failure();
  Type word = b.getI64Type();
  Values words;
  for (const PrintfConversion &conversion : *conversions)
    for (Value argument : conversion.arguments)
      words.push_back(argument.getType().isF64()
                          ? b.make<arith::BitcastOp>(word, argument)
                          : b.castInteger(argument, word));

  StringRef format = op.getFormat().split('\0').first;
  Value message = b.call("__ockl_printf_begin", b.i64(0), word);
  message = b.call("__ockl_printf_append_string_n",
                   {message, b.string(format), b.i64(std::ssize(format) + 1),
                    /*is last*/ b.i32(words.empty())},
                   word);
  for (ArrayRef<Value> rest = words; !rest.empty();) {
    Values group(rest.take_front(kArgumentsPerCall));
    rest = rest.drop_front(group.size());
    Value count = b.i32(std::ssize(group));
    group.resize(kArgumentsPerCall, b.i64(0));
    message =
        b.call("__ockl_printf_append_args",
               concat({message, count, group, b.i32(rest.empty())}), word);
  }
  op.erase();
  return success();
}

static std::string spell(Operation *, StringRef name, bool isDouble) {
  // LLVM expands these to within one unit in the last place.
  if (!isDouble &&
      llvm::is_contained({"exp", "exp2", "log", "log2", "log10"}, name))
    return "";
  return ("__ocml_" + name + (isDouble ? "_f64" : "_f32")).str();
}

namespace {
struct LowerAmdMessagesPass
    : heddle::impl::LowerAmdMessagesBase<LowerAmdMessagesPass> {
  void runOnOperation() override {
    assertNoDivisionByZero(getOperation());
    for (auto op : collect<cf::AssertOp>(getOperation())) {
      CodeBuilder b(op);
      b.ifThen(b.negate(op.getArg()), [&] { b.make<LLVM::Trap>(); });
      op.erase();
    }
    for (auto op : collect<gpu::PrintfOp>(getOperation()))
      if (failed(lower(op)))
        return signalPassFailure();
  }
};

struct CallOcmlPass : heddle::impl::CallOcmlBase<CallOcmlPass> {
  void runOnOperation() override { callMathLibrary(getOperation(), spell); }
};
} // namespace
