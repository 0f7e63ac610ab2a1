// Makes gpu.printf and failed assertions write to a log that the host reads.

#include "AbiLowering.h"
#include "heddle/Support/Messages.h"

using namespace mlir;
using namespace heddle;

using namespace heddle::vulkan;

namespace {
class LogWriter : public CodeBuilder {
public:
  LogWriter(Operation *op, int64_t subgroupSize, std::string &texts)
      : CodeBuilder(op), subgroupSize(subgroupSize), texts(texts) {}

  LogicalResult lower(gpu::PrintfOp op) {
    std::optional<SmallVector<PrintfConversion>> conversions =
        convertPrintfArguments(*this, op);
    if (!conversions)
      return failure();
    std::string kinds;
    Values words;
    for (const PrintfConversion &conversion : *conversions)
      for (Value argument : conversion.arguments)
        kinds.push_back(addArgument(argument, words));
    write({op.getFormat().split('\0').first, kinds}, words,
          offsetof(Log, printWords), offsetof(Log, prints),
          sizeof(Log::prints));
    return success();
  }

  void lower(cf::AssertOp op) {
    Origin origin = Origin::of(op);
    ifThen(negate(op.getArg()), [&] {
      Values words = llvm::map_to_vector(
          concat({xyz<gpu::BlockIdOp>(), xyz<gpu::ThreadIdOp>()}),
          [&](Value id) { return castInteger(id, getI32Type()); });
      write({formatLocation(getLoc()),
             origin.file + ":" + std::to_string(origin.line) + ": " +
                 origin.function,
             op.getMsg().split('\0').first},
            words, offsetof(Log, failureWords), offsetof(Log, failures),
            sizeof(Log::failures));
      make<ExitOp>();
    });
  }

private:
  Kind addArgument(Value value, Values &words) {
    // The host widens it, since the device may have no f64.
    if (auto widened = value.getDefiningOp<arith::ExtFOp>())
      value = castFloat(widened.getIn(), getF32Type());
    unsigned bits = value.getType().getIntOrFloatBitWidth();
    Value all = createOrFold<arith::BitcastOp>(getIntegerType(bits), value);
    for (unsigned bit = 0; bit < bits; bit += 32)
      words.push_back(castInteger(
          createOrFold<arith::ShRUIOp>(all, integer(all.getType(), bit)),
          getI32Type()));
    if (isa<FloatType>(value.getType()))
      return bits == 64 ? Double : Float;
    return bits == 64 ? Int64 : Int32;
  }

  /// One lane asks for all that come this way, which keeps them in order.
  /// Returns this one's first word.
  Value reserve(Value counter, int64_t words, int64_t capacity) {
    Type type = subgroupSize > 32 ? getI64Type() : getI32Type();
    Value own = make<arith::ShLIOp>(
        integer(type, 1),
        castInteger(make<gpu::LaneIdOp>(IntegerAttr()), type));
    auto lanes = make<gpu::SubgroupReduceOp>(own, gpu::AllReduceOperation::OR,
                                             /*uniform=*/false);
    lanes->setAttr(kBallotAttr, getUnitAttr());
    auto wordsOf = [&](Value some) {
      return mul(castInteger(make<math::CtPopOp>(some), getI32Type()), words);
    };
    auto update = [&](LLVM::AtomicBinOp kind, Value operand) -> Value {
      return make<LLVM::AtomicRMWOp>(
          kind, counter, operand, LLVM::AtomicOrdering::monotonic, kQueueScope);
    };
    Value earlier = wordsOf(bitAnd(lanes, add(own, -1)));
    auto ask = [&] {
      Value first = update(LLVM::AtomicBinOp::add, wordsOf(lanes));
      // The count must never wrap around.
      ifThen(compare(Predicate::ugt, first, capacity),
             [&] { update(LLVM::AtomicBinOp::umin, i32(capacity + 1)); });
      return Values{first};
    };
    Value first =
        ifElse(compare(Predicate::eq, earlier, 0), getI32Type(), ask, [&] {
          return Values{i32(0)};
        }).front();
    return add(make<ExchangeOp>(
                   first, castInteger(make<math::CountTrailingZerosOp>(lanes),
                                      getI32Type())),
               earlier);
  }

  void write(ArrayRef<StringRef> strings, Values words, int64_t counterAt,
             int64_t areaAt, int64_t areaBytes) {
    words.insert(words.begin(),
                 {readHeader(*this, offsetof(Header, kernel), 32),
                  i32(std::ssize(texts))});
    for (StringRef string : strings)
      texts += string.str() + '\0';
    Value address = readHeader(*this, offsetof(Header, log), 64);
    ifThen(compare(Predicate::ne, address, 0), [&] {
      Value log = make<LLVM::IntToPtrOp>(pointerType(), address);
      int64_t capacity = areaBytes / 4;
      Value first = reserve(advance(log, getI8Type(), counterAt),
                            std::ssize(words), capacity);
      ifThen(compare(Predicate::ule, add(first, std::ssize(words)), capacity),
             [&] {
               Value record = advance(advance(log, getI8Type(), areaAt),
                                      getI32Type(), first);
               for (int64_t i : llvm::seq(std::ssize(words)))
                 store(words[i], advance(record, getI32Type(), i));
             });
    });
  }

  int64_t subgroupSize;
  std::string &texts;
};
} // namespace

LogicalResult heddle::lowerVulkanMessages(gpu::GPUFuncOp kernel,
                                          int64_t subgroupSize) {
  assertNoDivisionByZero(kernel);
  std::string texts;
  for (Operation *op : collect<Operation *>(kernel)) {
    if (auto assertion = dyn_cast<cf::AssertOp>(op)) {
      if (!matchPattern(assertion.getArg(), m_One()))
        LogWriter(op, subgroupSize, texts).lower(assertion);
      op->erase();
    } else if (auto print = dyn_cast<gpu::PrintfOp>(op)) {
      if (failed(LogWriter(op, subgroupSize, texts).lower(print)))
        return failure();
      op->erase();
    }
  }
  kernel->setAttr(kMessagesAttr, StringAttr::get(kernel.getContext(), texts));
  return success();
}
