// Carries shapes through control flow, to a fixed point.

#include "heddle/Analysis/ShapeAnalysis.h"

using namespace mlir;
using namespace heddle;

/// Upstream calls these pure, though they involve other lanes.
static bool readsOtherLanes(Operation *op) {
  return isNvvmOp(op) ||
         isa<gpu::ShuffleOp, gpu::RotateOp, gpu::SubgroupBroadcastOp,
             gpu::SubgroupMmaComputeOp, gpu::SubgroupMmaExtractThreadLocalOp>(
             op);
}

bool heddle::isRepeatable(Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case<LLVM::LoadOp, LLVM::StoreOp>([](auto access) {
        return !access.getVolatile_() &&
               access.getOrdering() == LLVM::AtomicOrdering::not_atomic;
      })
      .Case([](LLVM::AssumeOp) { return true; })
      .Default(op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
               !readsOtherLanes(op));
}

bool heddle::isFreeToRun(Operation *op) {
  return op->getNumRegions() == 0 && isMemoryEffectFree(op) && !mayTrap(op) &&
         !readsOtherLanes(op);
}

ShapeAnalysis::ShapeAnalysis(gpu::GPUFuncOp kernel, Scope scope,
                             int64_t subgroupSize)
    : scope(scope), subgroupSize(subgroupSize),
      blockSize(BlockSize::of(kernel)) {
  for (Value argument : kernel.front().getArguments().drop_back(
           kernel.getNumPrivateAttributions()))
    set(argument, Shape::uniform());
  do {
    changed = false;
    visit(kernel.front(), /*diverged=*/false);
  } while (changed);
}

const Shape &ShapeAnalysis::operator[](Value value) const {
  static const Shape varying = Shape::varying();
  auto found = shapes.find(value);
  return found == shapes.end() ? varying : found->second;
}

bool ShapeAnalysis::isDivergent(Operation *op) const {
  // A loop's condition has no shape yet on the first visit.
  auto varies = [&](Value value) {
    return shapes.contains(value) && !(*this)[value].isSurelyUniform();
  };
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return varies(loop.getConditionOp().getCondition());
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return varies(loop.getLowerBound()) || varies(loop.getUpperBound()) ||
           varies(loop.getStep());
  return varies(cast<scf::IfOp>(op).getCondition());
}

bool ShapeAnalysis::isReachedByAll(Operation *op) const {
  for (op = op->getParentOp(); !isa<gpu::GPUFuncOp>(op); op = op->getParentOp())
    if (!isa<scf::IfOp, scf::ForOp, scf::WhileOp>(op) || isDivergent(op))
      return false;
  return true;
}

void ShapeAnalysis::set(Value value, const Shape &shape) {
  Shape typed = shape;
  // Shape::uniform() does not know the value's width.
  if (unsigned width = getTrackedWidth(value.getType());
      width && !shape.isVarying() && shape.getWidth() != width)
    typed = Shape::offsetsFromBase({0}, 0, width);
  auto [entry, isNew] = shapes.try_emplace(value, typed);
  changed |= isNew || entry->second != typed;
  entry->second = typed;
}

void ShapeAnalysis::merge(ValueRange targets, ValueRange sources) {
  for (auto [target, source] : llvm::zip(targets, sources)) {
    // The test of a guess does not travel with the value.
    Shape shape =
        (*this)[source].isGuessed() ? Shape::varying() : (*this)[source];
    set(target,
        shapes.contains(target) ? Shape::join((*this)[target], shape) : shape);
  }
}

void ShapeAnalysis::visit(Block &block, bool diverged) {
  for (Operation &op : block)
    visit(&op, diverged);
}

void ShapeAnalysis::visitControlFlow(Operation *op, bool diverged) {
  // See infer().
  bool isSkipped = scope == Scope::Block && diverged && !hasBlockSync(op);
  diverged |= isDivergent(op);
  SmallVector<ValueRange> exits;
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    const Shape &lower = (*this)[loop.getLowerBound()];
    const Shape &step = (*this)[loop.getStep()];
    Shape counter = Shape::varying();
    if (!lower.isVarying() && !lower.isGuessed() && step.isSurelyUniform())
      counter = lower.plusMultipleOf(step.trailingZeros());
    set(loop.getInductionVar(), counter);
    merge(loop.getRegionIterArgs(), loop.getInitArgs());
    visit(*loop.getBody(), diverged);
    merge(loop.getRegionIterArgs(), loop.getYieldedValues());
    exits.push_back(loop.getRegionIterArgs());
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    merge(loop.getBeforeArguments(), loop.getInits());
    visit(*loop.getBeforeBody(), diverged);
    merge(loop.getAfterArguments(), loop.getConditionOp().getArgs());
    visit(*loop.getAfterBody(), diverged);
    merge(loop.getBeforeArguments(), loop.getYieldOp().getResults());
    exits.push_back(loop.getAfterArguments());
  } else {
    for (Region &branch : op->getRegions()) {
      for (Block &block : branch) {
        visit(block, diverged);
        exits.push_back(block.getTerminator()->getOperands());
      }
    }
  }

  if (isSkipped || isDivergent(op)) {
    for (Value result : op->getResults())
      set(result, Shape::varying());
    return;
  }
  for (ValueRange values : exits)
    merge(op->getResults(), values);
}

void ShapeAnalysis::visit(Operation *op, bool diverged) {
  if (isa<scf::IfOp, scf::ForOp, scf::WhileOp>(op))
    return visitControlFlow(op, diverged);
  if (auto lanes = dyn_cast<LanesOp>(op)) {
    auto ids = llvm::seq(static_cast<int64_t>(lanes.getWidth()));
    set(lanes.getBody()->getArgument(0),
        Shape::constant(llvm::to_vector(ids), 64));
    return visit(*lanes.getBody(), diverged);
  }
  if (auto threads = dyn_cast<ThreadsOp>(op))
    return visit(*threads.getBody(), diverged);
  if (op->getNumResults() == 0)
    return;
  Shape shape = infer(op, diverged);
  for (Value result : op->getResults())
    set(result, shape);
}

Shape ShapeAnalysis::inferId(Operation *op) const {
  if (scope != Scope::Subgroup)
    return Shape::varying();
  if (isa<gpu::SubgroupIdOp>(op))
    return Shape::uniform();
  Shape lanes = Shape::offsetsFromBase(llvm::to_vector(llvm::seq(subgroupSize)),
                                       llvm::Log2_64(subgroupSize), 64);
  if (isa<ThreadIndexOp, gpu::LaneIdOp>(op))
    return lanes;
  auto id = dyn_cast<gpu::ThreadIdOp>(op);
  int32_t row = blockSize.dims[0];
  if (!id || row == 0 || row % subgroupSize != 0)
    return Shape::varying();
  return id.getDimension() == gpu::Dimension::x ? lanes : Shape::uniform();
}

Shape ShapeAnalysis::infer(Operation *op, bool diverged) const {
  auto uniformIf = [](bool isUniform) {
    return isUniform ? Shape::uniform() : Shape::varying();
  };
  auto isUniform = [&](Value value) {
    return (*this)[value].isSurelyUniform();
  };
  if (isa<OnceOp, gpu::AllReduceOp>(op))
    return Shape::uniform();
  if (isa<BlockBufferOp>(op))
    return Shape::offsetsFromBase({0}, llvm::Log2_64(BlockBufferOp::kAlignment),
                                  64);
  if (isThreadId(op))
    return inferId(op);
  // Converging a barrier lets in threads that skip this op, and so lack its
  // result.
  if (scope == Scope::Block && diverged && !isFreeToRun(op))
    return Shape::varying();

  if (auto exchange = dyn_cast<ExchangeOp>(op))
    return uniformIf(isUniform(exchange.getValue()) ||
                     (scope != Scope::Block && isUniform(exchange.getLane())));
  if (auto reduce = dyn_cast<gpu::SubgroupReduceOp>(op))
    return uniformIf(scope != Scope::Block &&
                     reduce.getClusterSize().value_or(subgroupSize) ==
                         subgroupSize);
  if (isa<memref::LoadOp>(op))
    return uniformIf(llvm::all_of(op->getOperands(), isUniform));
  if (!isRepeatable(op))
    return Shape::varying();
  if (auto load = dyn_cast<LLVM::LoadOp>(op))
    return uniformIf(isUniform(load.getAddr()));
  return inferShape(op, llvm::map_to_vector(op->getOperands(), [&](Value v) {
                      return (*this)[v];
                    }));
}
