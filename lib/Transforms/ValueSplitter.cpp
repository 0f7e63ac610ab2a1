// Replaces compound values with their parts, throughout a structured kernel.

#include "ValueSplitter.h"

using namespace mlir;
using namespace heddle;

Values ValueSplitter::parts(Value value) {
  return isCompound(value.getType()) ? partsOf.at(value) : Values{value};
}

Value ValueSplitter::part(Value value, size_t index) {
  return isCompound(value.getType()) ? partsOf.at(value)[index] : value;
}

SmallVector<Type> ValueSplitter::flatten(TypeRange types) {
  SmallVector<Type> flat;
  for (Type type : types)
    flat.append(isCompound(type) ? getPartTypes(type) : SmallVector{type});
  return flat;
}

void ValueSplitter::bind(ValueRange values, ValueRange flat) {
  for (Value value : values) {
    size_t count = flatten(value.getType()).size();
    if (isCompound(value.getType()))
      partsOf[value] = flat.take_front(count);
    else
      value.replaceAllUsesWith(flat.front());
    flat = flat.drop_front(count);
  }
}

Values ValueSplitter::splitControlFlow(CodeBuilder &b, Operation *op) {
  OperationState state(op->getLoc(), op->getName());
  for (Value operand : op->getOperands())
    state.addOperands(parts(operand));
  state.addTypes(flatten(op->getResultTypes()));
  state.addAttributes(op->getAttrs());
  for (Region &region : op->getRegions()) {
    for (Block &block : region) {
      Values old(block.getArguments());
      for (Type type : flatten(ValueRange(old).getTypes()))
        block.addArgument(type, op->getLoc());
      bind(old, block.getArguments().drop_front(old.size()));
      oldArguments.emplace_back(&block, old.size());
    }
    state.addRegion()->takeBody(region);
  }
  return b.OpBuilder::create(state)->getResults();
}

FailureOr<Values> ValueSplitter::splitAny(Operation *op) {
  CodeBuilder b(op);
  if (isa<scf::IfOp, scf::ForOp, scf::WhileOp, scf::YieldOp, scf::ConditionOp>(
          op))
    return splitControlFlow(b, op);
  if (isa<ub::PoisonOp>(op))
    return b.zeros(flatten(op->getResultTypes()));
  auto select = dyn_cast<arith::SelectOp>(op);
  if (!select || isCompound(select.getCondition().getType()))
    return split(b, op);
  Values chosen;
  for (auto [onTrue, onFalse] :
       llvm::zip(parts(select.getTrueValue()), parts(select.getFalseValue())))
    chosen.push_back(b.select(select.getCondition(), onTrue, onFalse));
  return chosen;
}

LogicalResult ValueSplitter::run(gpu::GPUFuncOp kernel) {
  if (!kernel.getBody().hasOneBlock())
    return kernel.emitError("its branches cannot be made structured");
  auto hasCompound = [&](TypeRange types) {
    return llvm::any_of(types, [&](Type type) { return isCompound(type); });
  };
  SmallVector<Operation *> ops;
  kernel.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (hasCompound(op->getOperandTypes()) || hasCompound(op->getResultTypes()))
      ops.push_back(op);
  });

  CodeBuilder b(kernel.getLoc(), &kernel.front());
  for (Value argument : kernel.getArguments())
    if (isCompound(argument.getType()) && !argument.use_empty())
      partsOf[argument] = unpack(b, argument);

  SmallVector<Operation *> replaced;
  for (Operation *op : ops) {
    if (isSource(op)) {
      b.setInsertionPointAfter(op);
      partsOf[op->getResult(0)] = unpack(b, op->getResult(0));
      continue;
    }
    FailureOr<Values> results = splitAny(op);
    if (failed(results))
      return op->emitError() << "it does not take '" << op->getName() << "'";
    bind(op->getResults(), *results);
    replaced.push_back(op);
  }
  for (Operation *op : replaced)
    op->dropAllReferences();
  for (Operation *op : replaced)
    op->erase();
  for (auto [block, count] : oldArguments)
    block->eraseArguments(0, count);
  return success();
}
