// Emits vector code for the scalar code in one heddle.lanes.

#ifndef HEDDLE_TARGETS_CPU_VECTOR_WIDENER_H
#define HEDDLE_TARGETS_CPU_VECTOR_WIDENER_H

#include "PatternAccess.h"
#include "heddle/Analysis/AccessGroups.h"

namespace heddle {

/// A value that is not varying is computed once, for lane 0; its vector is made
/// only where something needs it.
///
/// A `mask` says which lanes are active, and is null if all are. Code with
/// effects is reached only if at least one lane is.
class Widener {
  using Operation = mlir::Operation;
  using Type = mlir::Type;
  using Value = mlir::Value;
  using ValueRange = mlir::ValueRange;

public:
  Widener(LanesOp lanes, const ShapeAnalysis &shapes)
      : root(lanes), shapes(shapes), b(lanes),
        width(static_cast<int64_t>(lanes.getWidth())) {}

  /// Emits the code before the op, which it leaves.
  void run();

  unsigned numGathers = 0;
  unsigned numSerial = 0;

private:
  struct Widened {
    /// Lane 0. Null if varying.
    Value scalar;
    /// Whether the guessed shape is right. Null if it is no guess.
    Value holds;
    /// May be null, or out of scope, unless varying.
    Value vector;
    /// At the definition.
    Value mask;
  };

  // Values and arithmetic: Widener.cpp.

  mlir::VectorType vectorOf(Type type) {
    return mlir::VectorType::get(width, type);
  }
  Value broadcast(Value scalar);
  Value constants(Type element, llvm::ArrayRef<int64_t> values);

  Value scalar(Value value);
  Value holds(Value value) { return values.lookup(value).holds; }
  Value vector(Value value);
  /// `sources` in the form that `targets` have.
  Values formFor(ValueRange targets, ValueRange sources);
  llvm::SmallVector<Type> typesFor(ValueRange targets);
  void define(ValueRange targets, ValueRange widened);

  void emit(mlir::Block &block, Value mask);
  void emit(Operation *op, Value mask);
  void emitScalar(Operation *op, Value mask);
  Values emitElementwise(Operation *op, Value mask);
  Value emitExchange(ExchangeOp op);
  Value emitReduce(mlir::gpu::SubgroupReduceOp op, Value mask);

  // WidenSerial.cpp.

  /// A loop over the active lanes, which carries `inits`.
  Values forEachLane(Value mask, ValueRange inits,
                     llvm::function_ref<Values(Value lane, ValueRange)> body);
  Values emitLaneByLane(Operation *op, Value mask);
  /// The same, with a remark.
  Values emitSlowly(Operation *op, Value mask);

  // WidenGuesses.cpp.

  /// Tests the guess that `op` introduces, given that its operands' hold.
  Value testGuess(Operation *op);

  // WidenMemory.cpp.

  Values emitAccess(const Access &access, Value mask);
  std::optional<PatternAccess> getPattern(const Access &access);
  Values emitScattered(const Access &access, Value mask);
  void emitPrefetch(mlir::LLVM::Prefetch op);
  Value gather(Type element, Value pointers, Value mask);
  void scatter(Value values, Value pointers, Value mask);

  // WidenContiguous.cpp.

  Values emitIfContiguous(const Access &access, Value mask);

  // WidenGroups.cpp.

  bool isWorthGrouping(const Access &access);
  void emitGroup(const AccessGroup &group, Value mask);

  // WidenAtomics.cpp.

  Values emitAtomic(mlir::LLVM::AtomicRMWOp op, Value mask);
  Value emitCombined(mlir::LLVM::AtomicRMWOp op,
                     mlir::gpu::AllReduceOperation kind, Value mask);
  Value emitCombinedFloatSum(mlir::LLVM::AtomicRMWOp op, Value mask);

  // WidenControlFlow.cpp.

  /// Returns the terminator's operands, in the form of `targets`.
  Values emitBody(mlir::Block *block, ValueRange arguments, ValueRange targets,
                  Value mask);
  Values emitIf(mlir::scf::IfOp op, Value mask);
  Values emitMaskedIf(mlir::scf::IfOp op, Value mask);
  Values emitFor(mlir::scf::ForOp op, Value mask);
  Values emitWhile(mlir::scf::WhileOp op, Value mask);
  Values emitMaskedWhile(mlir::scf::WhileOp op, const Values &inits,
                         Value mask);

  LanesOp root;
  const ShapeAnalysis &shapes;
  CodeBuilder b;
  int64_t width;
  llvm::DenseMap<Value, Widened> values;
  /// How many of the enclosing ops have a masked and an unmasked version.
  int versionedDepth = 0;
};

} // namespace heddle

#endif // HEDDLE_TARGETS_CPU_VECTOR_WIDENER_H
