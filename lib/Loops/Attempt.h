// A copy of some loops to reshape, which replaces them only where that is
// right.

#ifndef HEDDLE_LOOPS_ATTEMPT_H
#define HEDDLE_LOOPS_ATTEMPT_H

#include "Nest.h"

namespace heddle {

class Attempt {
public:
  /// `ops` are in one block, and only the last may have results. The copies run
  /// where it does.
  explicit Attempt(llvm::ArrayRef<mlir::Operation *> ops);
  Attempt(const Attempt &) = delete;
  /// Without a commit, nothing has changed.
  ~Attempt();

  /// The op that holds the copies.
  mlir::scf::IfOp getScope() const { return scope; }
  Loops getLoops() const;
  /// Builds where the values that the copies use are there, before they run.
  CodeBuilder before() const { return CodeBuilder(scope); }

  void require(mlir::Value condition);
  /// That the buffers which the copies now use do not overlap.
  void requireDisjoint();
  /// The originals stay, for when a requirement fails. Returns false, and does
  /// nothing, if one always does.
  bool commit();

private:
  llvm::SmallVector<mlir::Operation *> originals;
  mlir::scf::IfOp scope;
};

} // namespace heddle

#endif // HEDDLE_LOOPS_ATTEMPT_H
