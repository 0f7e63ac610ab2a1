// Finds the accesses whose order matters.
//
// Different memrefs are taken not to overlap. buildOverlapTest makes sure of
// it.

#ifndef HEDDLE_LOOPS_DEPENDENCES_H
#define HEDDLE_LOOPS_DEPENDENCES_H

#include "Nest.h"

namespace heddle {

/// Why some loops must keep their order.
struct Obstacle {
  mlir::Operation *op;
  /// A clause, such as "this call has effects".
  std::string reason;
};

/// An op in `scope` that touches memory in a way that these queries cannot
/// follow.
std::optional<Obstacle> findOpaqueOp(mlir::Operation *scope);

/// A dependence between different rounds of `loop`, which is one of `band`. The
/// rounds of the other loops may differ too.
std::optional<Obstacle> findDependence(llvm::ArrayRef<Loop> band, Loop loop);

/// A dependence that goes forwards in one of the loops, and backwards in
/// another.
std::optional<Obstacle> findCrossedDependence(llvm::ArrayRef<Loop> band);

/// Whether two ops, within one round of the loops around them, may touch the
/// same element and write to it. Without `inSameRound` they are loops, and the
/// nth round of one does not count against the nth of the other.
bool mayConflict(mlir::Operation *first, mlir::Operation *second,
                 bool inSameRound = true);

/// Whether what `scope` writes is apart from all else that it uses.
mlir::Value buildOverlapTest(CodeBuilder &b, mlir::Operation *scope);

/// Whether `op` calls a function that only computes.
bool isPureCall(mlir::Operation *op);
/// Whether anything in `op` may write to memory from outside it.
bool mayWrite(mlir::Operation *op);

} // namespace heddle

#endif // HEDDLE_LOOPS_DEPENDENCES_H
