// Unrolls the loops whose counters decide which lane goes where.

#include "heddle/Support/CodeBuilder.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_UNROLLPATTERNS
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static constexpr int64_t kMaxRounds = 64;
/// For a whole kernel.
static constexpr int64_t kMaxAddedOps = 3000;

namespace {
/// What the values in one loop are computed from.
class Sources {
public:
  enum Kind : uint8_t { Thread = 1, Counter = 2, Data = 4 };

  explicit Sources(Operation *loop) : loop(loop) {}

  unsigned operator[](Value value) {
    if (auto known = kinds.find(value); known != kinds.end())
      return known->second;
    unsigned found = compute(value);
    return kinds[value] = found;
  }

private:
  unsigned compute(Value value) {
    if (auto argument = dyn_cast<BlockArgument>(value)) {
      Operation *owner = argument.getOwner()->getParentOp();
      Value start = getStart(owner, argument);
      if (!start)
        return isa<gpu::GPUFuncOp>(owner) ? 0 : Data;
      if (owner != loop)
        return (*this)[start];
      return matchPattern(start, m_Constant()) ? Counter : Data;
    }
    Operation *op = value.getDefiningOp();
    if (isThreadId(op))
      return Thread;
    if (op->getNumRegions() > 0 || !isMemoryEffectFree(op))
      return Data;
    unsigned found = 0;
    for (Value operand : op->getOperands())
      found |= (*this)[operand];
    return found;
  }

  /// A loop's argument in the first round, or null.
  static Value getStart(Operation *owner, BlockArgument argument) {
    if (auto counted = dyn_cast<scf::ForOp>(owner))
      return argument == counted.getInductionVar()
                 ? counted.getLowerBound()
                 : counted.getTiedLoopInit(argument)->get();
    auto other = dyn_cast<scf::WhileOp>(owner);
    if (!other)
      return {};
    if (argument.getOwner() == other.getBeforeBody())
      return other.getInits()[argument.getArgNumber()];
    Value passed = other.getConditionOp().getArgs()[argument.getArgNumber()];
    auto same = dyn_cast<BlockArgument>(passed);
    return same && same.getOwner() == other.getBeforeBody()
               ? getStart(owner, same)
               : passed;
  }

  Operation *loop;
  DenseMap<Value, unsigned> kinds;
};

/// Writes out the rounds of a loop, folding as it goes.
class Unroller {
public:
  Unroller(Operation *loop, int64_t &budget)
      : loop(loop), b(loop), budget(budget) {
    b.setInsertionPointToEnd(&rounds);
  }

  /// Returns the new ops, or fails if the number of rounds is
  /// not a small constant.
  FailureOr<SmallVector<Operation *>> run() {
    int64_t size = countOps(loop);
    int64_t most = std::min(kMaxRounds, budget / size + 1);
    std::optional<Values> results =
        isa<scf::ForOp>(loop) ? unroll(cast<scf::ForOp>(loop), most)
                              : unroll(cast<scf::WhileOp>(loop), most);
    if (!results)
      return failure();
    SmallVector<Operation *> added(llvm::make_pointer_range(rounds));
    budget -= size * (numRounds - 1);
    loop->getBlock()->getOperations().splice(loop->getIterator(),
                                             rounds.getOperations());
    replaceOp(loop, *results);
    return added;
  }

private:
  Values copy(Block &block, ValueRange arguments) {
    IRMapping mapping;
    mapping.map(block.getArguments(), arguments);
    for (Operation &op : block.without_terminator()) {
      Operation *clone = b.clone(op, mapping);
      Values folded;
      if (op.getNumRegions() == 0 && succeeded(b.tryFold(clone, folded)) &&
          !folded.empty()) {
        mapping.map(op.getResults(), folded);
        clone->erase();
      }
    }
    return llvm::map_to_vector(
        block.getTerminator()->getOperands(),
        [&](Value v) { return mapping.lookupOrDefault(v); });
  }

  std::optional<Values> unroll(scf::ForOp counted, int64_t most) {
    std::optional<APInt> count = counted.getStaticTripCount();
    if (!count || count->ugt(most))
      return std::nullopt;
    Value counter = counted.getLowerBound();
    Values state = counted.getInitArgs();
    for (; count->ugt(numRounds); ++numRounds) {
      state = copy(*counted.getBody(), concat({counter, state}));
      counter = b.add(counter, counted.getStep());
    }
    return state;
  }

  std::optional<Values> unroll(scf::WhileOp tested, int64_t most) {
    for (Values state = tested.getInits(); numRounds <= most; ++numRounds) {
      state = copy(*tested.getBeforeBody(), state);
      std::optional<int64_t> goesOn = getConstantIntValue(state.front());
      state.erase(state.begin());
      if (!goesOn)
        break;
      if (*goesOn == 0)
        return state;
      state = copy(*tested.getAfterBody(), state);
    }
    return std::nullopt;
  }

  Operation *loop;
  Block rounds;
  CodeBuilder b;
  int64_t &budget;
  int64_t numRounds = 0;
};
} // namespace

/// Whether a shuffle depends on the loop's counters, or a thread id meets one
/// in anything but a sum.
static bool decidesPattern(Operation *loop) {
  Sources sources(loop);
  return findOp(loop, [&](Operation *op) {
    if (auto exchange = dyn_cast<ExchangeOp>(op))
      return (sources[exchange.getLane()] &
              (Sources::Counter | Sources::Data)) == Sources::Counter;
    if (!isa<arith::MulIOp, arith::DivSIOp, arith::DivUIOp, arith::RemSIOp,
             arith::RemUIOp, arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp,
             arith::AndIOp, arith::OrIOp, arith::XOrIOp>(op) ||
        op->getResult(0).getType().isInteger(1))
      return false;
    auto [lesser, greater] =
        std::minmax({sources[op->getOperand(0)], sources[op->getOperand(1)]});
    return (lesser == Sources::Thread && greater == Sources::Counter) ||
           (lesser == Sources::Counter &&
            greater == (Sources::Thread | Sources::Counter));
  });
}

/// Outer loops first, since they give inner ones their constants.
static void visit(Operation *op, int64_t &budget) {
  FailureOr<SmallVector<Operation *>> next = failure();
  if (isa<scf::ForOp, scf::WhileOp>(op) && decidesPattern(op))
    next = Unroller(op, budget).run();
  SmallVector<Operation *> inner = next.value_or(SmallVector<Operation *>());
  if (failed(next))
    for (Region &region : op->getRegions())
      llvm::append_range(inner, llvm::make_pointer_range(region.getOps()));
  for (Operation *child : inner)
    visit(child, budget);
}

namespace {
struct UnrollPatternsPass
    : heddle::impl::UnrollPatternsBase<UnrollPatternsPass> {
  void runOnOperation() override {
    int64_t budget = kMaxAddedOps;
    visit(getOperation(), budget);
  }
};
} // namespace
