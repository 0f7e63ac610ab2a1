// Finds the values that loops accumulate.

#include "Accumulators.h"

using namespace mlir;
using namespace heddle;

using Kind = gpu::AllReduceOperation;

/// What `op` does to the value in `operand`, if the order does not matter.
static std::optional<Kind> getKind(OpOperand &operand) {
  Operation *op = operand.getOwner();
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
  bool mayReorder =
      flagged && bitEnumContainsAll(flagged.getFastMathFlagsAttr().getValue(),
                                    arith::FastMathFlags::reassoc);
  using Result = std::optional<Kind>;
  auto is = [](Kind kind, bool holds = true) {
    return [=](Operation *) { return holds ? Result(kind) : std::nullopt; };
  };
  unsigned position = operand.getOperandNumber();
  return TypeSwitch<Operation *, Result>(op)
      .Case<arith::AddIOp>(is(Kind::ADD))
      .Case<arith::SubIOp>(is(Kind::ADD, position == 0))
      .Case<arith::MulIOp>(is(Kind::MUL))
      .Case<arith::AndIOp>(is(Kind::AND))
      .Case<arith::OrIOp>(is(Kind::OR))
      .Case<arith::XOrIOp>(is(Kind::XOR))
      .Case<arith::MinSIOp>(is(Kind::MINSI))
      .Case<arith::MaxSIOp>(is(Kind::MAXSI))
      .Case<arith::MinUIOp>(is(Kind::MINUI))
      .Case<arith::MaxUIOp>(is(Kind::MAXUI))
      .Case<arith::MinNumFOp>(is(Kind::MINNUMF))
      .Case<arith::MaxNumFOp>(is(Kind::MAXNUMF))
      .Case<arith::MinimumFOp>(is(Kind::MINIMUMF))
      .Case<arith::MaximumFOp>(is(Kind::MAXIMUMF))
      .Case<arith::AddFOp>(is(Kind::ADD, mayReorder))
      .Case<arith::SubFOp>(is(Kind::ADD, mayReorder && position == 0))
      .Case<math::FmaOp>(is(Kind::ADD, mayReorder && position == 2))
      .Case<arith::MulFOp>(is(Kind::MUL, mayReorder))
      .Default(std::nullopt);
}

/// The values that get `use` as it is, through a branch or an inner loop.
static Values getReceivers(OpOperand &use) {
  Operation *op = use.getOwner();
  if (auto inner = dyn_cast<Loop>(op); inner && inner.getTiedLoopResult(&use))
    return {inner.getTiedLoopRegionIterArg(&use),
            inner.getTiedLoopResult(&use)};
  if (isa<arith::SelectOp>(op) && use.getOperandNumber() > 0)
    return {op->getResult(0)};
  if (!isa<scf::YieldOp>(op) || !isa<scf::IfOp, Loop>(op->getParentOp()))
    return {};
  Values receivers = {op->getParentOp()->getResult(use.getOperandNumber())};
  if (auto inner = dyn_cast<Loop>(op->getParentOp()))
    receivers.push_back(inner.getRegionIterArg(use.getOperandNumber()));
  return receivers;
}

/// The values that an argument or result may be, if it is only passed on.
static Values getSenders(Value value) {
  auto result = dyn_cast<OpResult>(value);
  Operation *op =
      result ? result.getOwner() : value.getParentBlock()->getParentOp();
  if (auto loop = dyn_cast<Loop>(op)) {
    unsigned position = result ? result.getResultNumber()
                               : cast<BlockArgument>(value).getArgNumber() - 1;
    return {loop.getInitArgs()[position], loop.getYieldedValues()[position]};
  }
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return {branch.thenYield().getOperand(result.getResultNumber()),
            branch.elseYield().getOperand(result.getResultNumber())};
  return isa<arith::SelectOp>(op) ? Values(op->getOperands().drop_front())
                                  : Values();
}

std::optional<Reduction> Reduction::find(Loop loop, unsigned position) {
  Value start = loop.getRegionIterArg(position);
  if (!start.getType().isSignlessIntOrIndexOrFloat())
    return std::nullopt;
  // All that holds the running total.
  llvm::SetVector<Value> totals;
  totals.insert(start);
  std::optional<Kind> kind;
  llvm::SetVector<Operation *> ops;
  for (size_t i = 0; i < totals.size(); ++i) {
    for (OpOperand &use : totals[i].getUses()) {
      if (use.getOwner() == loop.getBody()->getTerminator()) {
        if (use.getOperandNumber() != position)
          return std::nullopt;
      } else if (Values receivers = getReceivers(use); !receivers.empty()) {
        totals.insert_range(receivers);
      } else {
        // An op may take the total only once.
        std::optional<Kind> own = getKind(use);
        if (!own || (kind && kind != own) || !ops.insert(use.getOwner()))
          return std::nullopt;
        kind = own;
        totals.insert(use.getOwner()->getResult(0));
      }
    }
  }
  // No path may drop the total.
  auto isTotal = [&](Value value) { return totals.contains(value); };
  if (!kind || !isTotal(loop.getYieldedValues()[position]) ||
      !llvm::all_of(totals.getArrayRef().drop_front(), [&](Value total) {
        return llvm::all_of(getSenders(total), isTotal);
      }))
    return std::nullopt;
  return Reduction{*kind, llvm::to_vector(ops)};
}

bool heddle::carriesOnlyReductions(Loop loop) {
  return llvm::all_of(
      llvm::seq(loop.getNumRegionIterArgs()),
      [&](unsigned position) { return Reduction::find(loop, position); });
}

void heddle::dropOverflowFlags(Loop loop) {
  for (unsigned position : llvm::seq(loop.getNumRegionIterArgs()))
    for (Operation *op : Reduction::find(loop, position)->ops)
      if (auto flagged =
              dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
        op->setAttr(flagged.getIntegerOverflowAttrName(),
                    arith::IntegerOverflowFlagsAttr::get(op->getContext(), {}));
}

/// The load of the element that `store` writes, if the two are all that `loop`
/// does with the memref.
static memref::LoadOp findOwnLoad(Loop loop, memref::StoreOp store) {
  if (llvm::any_of(store->getOperands().drop_front(),
                   [&](Value value) { return isDefinedIn(value, loop); }))
    return {};
  memref::LoadOp found;
  for (Operation *user : store.getMemref().getUsers()) {
    if (user == store || !loop->isAncestor(user))
      continue;
    auto load = dyn_cast<memref::LoadOp>(user);
    if (found || !load || load->getBlock() != loop.getBody() ||
        !load->isBeforeInBlock(store) ||
        !llvm::equal(load.getIndices(), store.getIndices()))
      return {};
    found = load;
  }
  return found;
}

void heddle::promoteElements(Operation *root, Operation *scope,
                             function_ref<void(Loop)> require) {
  IRRewriter rewriter(scope->getContext());
  for (Loop loop : collect<Loop>(root)) {
    if (loop == root)
      continue;
    hoistInvariants(loop);
    if (hasBoundsFrom(loop, scope) ||
        findOp(loop, llvm::IsaPred<CallOpInterface>))
      continue;
    for (memref::StoreOp store :
         llvm::to_vector(loop.getOps<memref::StoreOp>())) {
      memref::LoadOp load = findOwnLoad(loop, store);
      if (!load)
        continue;
      require(loop);
      load->moveBefore(loop);
      loop = cast<Loop>(**loop.replaceWithAdditionalYields(
          rewriter, load.getResult(), /*replaceInitOperandUsesInLoop=*/true,
          [&](OpBuilder &, Location, ArrayRef<BlockArgument>) {
            return Values{store.getValue()};
          }));
      store->moveAfter(loop);
      store.getValueMutable().assign(loop.getResults().back());
    }
  }
}
