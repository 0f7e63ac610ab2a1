// Shares sequential code out among the threads of a block.

#ifndef HEDDLE_LOOPS_TEAMWORK_H
#define HEDDLE_LOOPS_TEAMWORK_H

#include "Nest.h"

namespace heddle {

/// Threads take turns at the rounds of parallel loops. They all run what only
/// reads, the first runs the rest, and barriers stand where one needs another.
class Teamwork {
public:
  /// Nothing if `body` has no loop to share, or cannot be run in this way.
  static std::optional<Teamwork> plan(mlir::Block &body);

  /// Of the shared loops together.
  int64_t getContiguous() const;
  int64_t getMostRounds() const;

  void apply(mlir::Value thread, int64_t threads) const;

private:
  bool visit(mlir::Block &block, bool repeats);

  Loops shared;
  llvm::SmallVector<mlir::Operation *> forLeader, afterBarrier;
};

/// getIdentity and gpu.all_reduce, for an index too.
mlir::Value getNeutral(CodeBuilder &b, mlir::gpu::AllReduceOperation kind,
                       mlir::Type type);
mlir::Value reduceOverBlock(CodeBuilder &b, mlir::gpu::AllReduceOperation kind,
                            mlir::Value value);

} // namespace heddle

#endif // HEDDLE_LOOPS_TEAMWORK_H
