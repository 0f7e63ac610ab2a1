// Copies a thread's code for several threads at once.

#include "Interleaver.h"

using namespace mlir;
using namespace heddle;

llvm::iterator_range<Block::iterator>
heddle::getIndependentOps(ThreadsOp region) {
  DenseSet<Value> byLane;
  auto usesLaneMemory = [&](Operation *op) {
    if (!isa<LaneOp>(op) &&
        llvm::none_of(op->getOperands(),
                      [&](Value operand) { return byLane.contains(operand); }))
      return false;
    byLane.insert_range(op->getResults());
    return !isFreeToRun(op);
  };
  auto ops = region.getBody()->without_terminator();
  return {ops.begin(), llvm::find_if(ops, [&](Operation &op) {
            return findOp(&op, usesLaneMemory);
          })};
}

namespace {
/// A list of values stands here for one of each thread, the first thread's
/// first.
class Interleaver {
public:
  Interleaver(CodeBuilder &b, const ShapeAnalysis &shapes,
              ArrayRef<ThreadIds> threads)
      : b(b), shapes(shapes), threads(threads), mappings(threads.size()) {}

  void run(ThreadsOp region) {
    auto independent = getIndependentOps(region);
    for (Operation &op : independent)
      copyForAll(&op);
    for (size_t thread : llvm::seq(threads.size()))
      for (Operation &op :
           llvm::make_range(independent.end(),
                            region.getBody()->getTerminator()->getIterator()))
        copy(&op, thread);
  }

private:
  Value getId(Operation *op, size_t thread) {
    const ThreadIds &ids = threads[thread];
    if (auto id = dyn_cast<gpu::ThreadIdOp>(op))
      return ids.xyz[std::to_underlying(id.getDimension())];
    return isa<LaneOp>(op) ? ids.lane : ids.index;
  }

  void copy(Operation *op, size_t thread) {
    if (isThreadId(op))
      return mappings[thread].map(op->getResult(0), getId(op, thread));
    for (Operation *inner :
         collect<Operation *>(b.clone(*op, mappings[thread])))
      if (isThreadId(inner))
        replaceOp(inner, getId(inner, thread));
  }

  /// The copies that each of `models` needs: one if it is uniform.
  MutableArrayRef<IRMapping> mappingsFor(Value model) {
    return MutableArrayRef(mappings).take_front(
        shapes[model].isSurelyUniform() ? 1 : mappings.size());
  }

  Values lookup(ValueRange models, ValueRange values) {
    Values copies;
    for (auto [model, value] : llvm::zip_equal(models, values))
      for (IRMapping &mapping : mappingsFor(model))
        copies.push_back(mapping.lookupOrDefault(value));
    return copies;
  }

  SmallVector<Type> typesFor(ValueRange models) {
    SmallVector<Type> types;
    for (Value model : models)
      types.append(mappingsFor(model).size(), model.getType());
    return types;
  }

  void define(ValueRange models, ValueRange copies) {
    for (Value model : models) {
      size_t count = mappingsFor(model).size();
      for (auto [thread, mapping] : llvm::enumerate(mappings))
        mapping.map(model, copies[thread % count]);
      copies = copies.drop_front(count);
    }
  }

  /// Returns the terminator's operands, as `models` need them.
  Values copyBody(Block *block, ValueRange arguments, ValueRange models) {
    if (!block)
      return {};
    define(block->getArguments(), arguments);
    for (Operation &op : block->without_terminator())
      copyForAll(&op);
    return lookup(models, block->getTerminator()->getOperands());
  }

  Values copyControlFlow(Operation *op) {
    if (auto branch = dyn_cast<scf::IfOp>(op))
      return b.ifElse(
          mappings[0].lookupOrDefault(branch.getCondition()),
          typesFor(op->getResults()),
          [&] { return copyBody(branch.thenBlock(), {}, op->getResults()); },
          [&] { return copyBody(branch.elseBlock(), {}, op->getResults()); });
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      ValueRange carried = loop.getRegionIterArgs();
      Values models = concat({op->getOperands().take_front(3), carried});
      return b.forLoopLike(
          loop, lookup(models, op->getOperands()),
          [&](ValueRange in) { return copyBody(loop.getBody(), in, carried); });
    }
    auto loop = cast<scf::WhileOp>(op);
    ValueRange tested = loop.getBeforeArguments();
    ValueRange passed = loop.getAfterArguments();
    return b.whileLoop(
        lookup(tested, loop.getInits()), typesFor(passed),
        [&](ValueRange in) {
          return copyBody(
              loop.getBeforeBody(), in,
              concat({loop.getConditionOp().getCondition(), passed}));
        },
        [&](ValueRange in) {
          return copyBody(loop.getAfterBody(), in, tested);
        });
  }

  void copyForAll(Operation *op) {
    b.setLoc(op->getLoc());
    if (threads.size() > 1 && isa<scf::IfOp, scf::ForOp, scf::WhileOp>(op) &&
        !shapes.isDivergent(op))
      return define(op->getResults(), copyControlFlow(op));
    for (size_t thread : llvm::seq(threads.size()))
      copy(op, thread);
  }

  CodeBuilder &b;
  const ShapeAnalysis &shapes;
  ArrayRef<ThreadIds> threads;
  SmallVector<IRMapping, 1> mappings;
};
} // namespace

void heddle::emitInterleaved(CodeBuilder &b, ThreadsOp region,
                             const ShapeAnalysis &blockShapes,
                             ArrayRef<ThreadIds> threads) {
  Interleaver(b, blockShapes, threads).run(region);
}
