// Linear constraints on the indices of two accesses.

#ifndef HEDDLE_LOOPS_INDEXSYSTEM_H
#define HEDDLE_LOOPS_INDEXSYSTEM_H

#include "Nest.h"
#include "mlir/Analysis/Presburger/IntegerRelation.h"

namespace heddle {

/// A value in its side's scope may differ between the two; any other may not.
/// What is not linear in loop counters and outer values may be anything.
class IndexSystem {
public:
  /// A constant, then a coefficient for each variable. Missing ones are zero.
  struct Sum {
    Sum operator+(const Sum &other) const;
    Sum operator-(const Sum &other) const { return *this + other * -1; }
    Sum operator*(const llvm::DynamicAPInt &factor) const;
    Sum operator*(int64_t factor) const {
      return *this * llvm::DynamicAPInt(factor);
    }
    static Sum of(int64_t constant) { return {{llvm::DynamicAPInt(constant)}}; }

    llvm::SmallVector<llvm::DynamicAPInt> terms;
  };

  IndexSystem(mlir::Operation *firstScope, mlir::Operation *secondScope)
      : scopes{firstScope, secondScope} {}

  Sum get(mlir::Value value, int side);
  /// How far the second side's `value` is past the first's.
  Sum getDistance(mlir::Value value) { return get(value, 1) - get(value, 0); }

  /// Adds what the loops and branches of its scope say where `op` runs.
  void requireRuns(mlir::Operation *op, int side);
  /// Of the first side's value and the second's. Call it after requireRuns.
  void requireEqual(mlir::Value first, mlir::Value second);
  void requirePositive(const Sum &sum) {
    nonNegative.push_back(sum - Sum::of(1));
  }

  /// The values of `wanted` in some solution, or nothing if there is none.
  std::optional<llvm::SmallVector<int64_t>>
  solve(llvm::ArrayRef<Sum> wanted = {}) const;

private:
  Sum compute(mlir::Value value, int side);
  Sum addVariable();
  void requireAtLeast(const Sum &sum, mlir::Value bound, int side,
                      bool isUpper);
  void requireHolds(mlir::Value condition, int side, bool holds);
  bool excludes(const Sum &positive) const;

  std::array<mlir::Operation *, 2> scopes;
  llvm::DenseMap<std::pair<mlir::Value, int>, Sum> sums;
  size_t numVariables = 0;
  llvm::SmallVector<Sum> zero, nonNegative;

  /// `row * length`, where both sides have the same length.
  struct Product {
    size_t variable;
    Sum row;
    mlir::Value length;
  };
  llvm::SmallVector<Product> products;
};

} // namespace heddle

#endif // HEDDLE_LOOPS_INDEXSYSTEM_H
