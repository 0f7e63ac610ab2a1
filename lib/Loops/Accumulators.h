// Finds the values that loops accumulate.

#ifndef HEDDLE_LOOPS_ACCUMULATORS_H
#define HEDDLE_LOOPS_ACCUMULATORS_H

#include "Nest.h"

namespace heddle {

/// A carried value that only ops of one kind change, in any order, and that
/// nothing else in the loop sees.
struct Reduction {
  static std::optional<Reduction> find(Loop loop, unsigned position);

  mlir::gpu::AllReduceOperation kind;
  llvm::SmallVector<mlir::Operation *> ops;
};

bool carriesOnlyReductions(Loop loop);

/// Call it before the rounds are reordered: a partial result may overflow where
/// the whole did not.
void dropOverflowFlags(Loop loop);

/// Makes the loops inside `root` carry each element that they load and store in
/// every round. Assumes that different memrefs do not overlap. `require` gets
/// each loop that must then run at least once; its bounds are from outside
/// `scope`.
void promoteElements(mlir::Operation *root, mlir::Operation *scope,
                     llvm::function_ref<void(Loop)> require);

} // namespace heddle

#endif // HEDDLE_LOOPS_ACCUMULATORS_H
