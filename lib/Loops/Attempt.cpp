// A copy of some loops to reshape, which replaces them only where that is
// right.

#include "Attempt.h"
#include "Dependences.h"

using namespace mlir;
using namespace heddle;

Attempt::Attempt(ArrayRef<Operation *> ops) : originals(ops) {
  CodeBuilder b(ops.back());
  Value always = b.boolean(true);
  scope = b.make<scf::IfOp>(ops.back()->getResultTypes(), always,
                            /*addThenBlock=*/true, /*addElseBlock=*/true);
  b.setInsertionPointToStart(scope.thenBlock());
  Operation *last = nullptr;
  for (Operation *op : ops)
    last = b.clone(*op);
  b.make<scf::YieldOp>(last->getResults());
}

Attempt::~Attempt() {
  if (scope)
    scope.erase();
}

Loops Attempt::getLoops() const {
  return llvm::to_vector(getScope().thenBlock()->getOps<Loop>());
}

void Attempt::require(Value condition) {
  scope.getConditionMutable().assign(
      before().bitAnd(scope.getCondition(), condition));
}

void Attempt::requireDisjoint() {
  CodeBuilder b = before();
  require(buildOverlapTest(b, scope));
}

bool Attempt::commit() {
  if (matchPattern(scope.getCondition(), m_Zero()))
    return false;
  Operation *last = originals.back();
  last->replaceAllUsesWith(scope);
  for (Operation *op : originals)
    op->moveBefore(scope.elseBlock(), scope.elseBlock()->end());
  OpBuilder end = OpBuilder::atBlockEnd(scope.elseBlock());
  scf::YieldOp::create(end, last->getLoc(), last->getResults());
  if (matchPattern(scope.getCondition(), m_One())) {
    Values results = scope.thenYield().getOperands();
    scope.thenYield().erase();
    scope->getBlock()->getOperations().splice(
        scope->getIterator(), scope.thenBlock()->getOperations());
    replaceOp(scope, results);
  }
  scope = nullptr;
  return true;
}
