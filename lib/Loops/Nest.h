// The one form of loop that these passes know, and pieces for rebuilding it.

#ifndef HEDDLE_LOOPS_NEST_H
#define HEDDLE_LOOPS_NEST_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

using Loop = mlir::scf::ForOp;
using Loops = llvm::SmallVector<Loop>;

/// On a loop whose rounds the program has declared to be independent.
inline constexpr llvm::StringLiteral kParallelAttr = "heddle.parallel";

/// Turns the affine, parallel and linalg loops of `function` into scf.for, and
/// moves what is invariant out of them. Launches stay as they are.
mlir::LogicalResult lowerToLoops(mlir::Operation *function);

void hoistInvariants(Loop loop);

using Functions = llvm::SetVector<mlir::Operation *>;
/// Adds the functions that `root` calls, and those that they call.
void addCallees(mlir::Operation *root, Functions &functions);

bool isDefinedIn(mlir::Value value, mlir::Operation *scope);
bool hasBoundsFrom(Loop loop, mlir::Operation *scope);

/// `root`, and the loops that are each the whole of the one before, with bounds
/// that are the same in every round. Ops without effects may stand between.
Loops getBand(Loop root);

/// The number of rounds, as an index.
mlir::Value countRounds(CodeBuilder &b, Loop loop);
/// The induction variable in a round.
mlir::Value getCounter(CodeBuilder &b, Loop loop, mlir::Value round);
/// Copies the body of the band's last loop and the ops on the way to it, and
/// returns what it yields.
Values copyBody(CodeBuilder &b, llvm::ArrayRef<Loop> band,
                mlir::ValueRange counters, mlir::ValueRange carried = {});

} // namespace heddle

#endif // HEDDLE_LOOPS_NEST_H
