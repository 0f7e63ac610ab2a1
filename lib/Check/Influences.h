// Finds the loads and atomics whose results steer each op of a function.

#ifndef HEDDLE_CHECK_INFLUENCES_H
#define HEDDLE_CHECK_INFLUENCES_H

#include "heddle/Dialect/HeddleOps.h"

namespace heddle {

/// The last two fields of abi::Site.
struct Influence {
  int64_t source = 0;
  uint64_t sources = 0;
};

/// Loads share 63 bits, by their lines. Values that pass through memory are not
/// followed.
class Influences {
public:
  Influences(mlir::Operation *function, int64_t number);

  /// `address` holds the operands of `op` that say where it acts.
  Influence get(mlir::Operation *op, mlir::ValueRange address = {}) const;
  /// See abi::IgnoresAtomics.
  bool ignoresAtomics(Influence influence) const;

private:
  uint64_t unite(mlir::ValueRange values) const;
  void add(mlir::Value value, uint64_t bits);
  void visit(mlir::Operation *op, uint64_t control);

  int64_t number;
  llvm::DenseMap<mlir::Value, uint64_t> ofValue;
  /// What decides whether the ops in an op's regions run.
  llvm::DenseMap<mlir::Operation *, uint64_t> ofBody;
  /// Whether an atomic's result may steer more than addresses.
  bool atomicsSpread;
  bool hasChanged = true;
};

} // namespace heddle

#endif // HEDDLE_CHECK_INFLUENCES_H
