// A builder with short names for the IR that Heddle's lowerings emit most.

#ifndef HEDDLE_SUPPORT_CODEBUILDER_H
#define HEDDLE_SUPPORT_CODEBUILDER_H

#include "heddle/Dialect/HeddleOps.h"
#include "heddle/Runtime/Abi.h"
#include "heddle/Support/Types.h"

namespace heddle {

using Values = llvm::SmallVector<mlir::Value>;
using Predicate = mlir::arith::CmpIPredicate;

/// "FILE:LINE:COL", as the runtime reports it.
std::string formatLocation(mlir::Location loc);

/// Whether a library must define `symbol`. Upstream's isDeclaration is false
/// for an llvm.func without a body.
bool isExternal(mlir::SymbolOpInterface symbol);

Values concat(llvm::ArrayRef<mlir::ValueRange> ranges);

/// Replaces the results of `op` with `values`, and erases it.
void replaceOp(mlir::Operation *op, mlir::ValueRange values);

class CodeBuilder : public mlir::ImplicitLocOpBuilder {
protected:
  using Type = mlir::Type;
  using TypeRange = mlir::TypeRange;
  using Value = mlir::Value;
  using ValueRange = mlir::ValueRange;

public:
  /// Inserts before `op`, with its location.
  explicit CodeBuilder(mlir::Operation *op)
      : ImplicitLocOpBuilder(op->getLoc(), op) {}
  /// Inserts at the start of `block`.
  CodeBuilder(mlir::Location loc, mlir::Block *block)
      : ImplicitLocOpBuilder(loc, block, block->begin()) {}

  template <typename OpT, typename... Args>
  OpT make(Args &&...args) {
    return OpT::create(*this, getLoc(), std::forward<Args>(args)...);
  }

  /// For ops that come from a table. Returns the one result.
  Value makeNamed(const llvm::Twine &name, ValueRange operands, Type type,
                  llvm::ArrayRef<mlir::NamedAttribute> attributes = {}) {
    return OpBuilder::create(getLoc(), getStringAttr(name), operands, type,
                             attributes)
        ->getResult(0);
  }

  /// The function that holds the insertion point.
  mlir::FunctionOpInterface getFunction();

  // Arithmetic, on scalars or vectors.

  Value integer(Type type, int64_t value);
  Value index(int64_t value) { return integer(getIndexType(), value); }
  Value i32(int64_t value) { return integer(getI32Type(), value); }
  Value i64(int64_t value) { return integer(getI64Type(), value); }
  Value boolean(bool value) { return integer(getI1Type(), value); }
  Value real(Type type, double value);
  /// Of a scalar type, pointers included, or a vector of one. Else poison.
  Value zero(Type type);
  Values zeros(TypeRange types);

  Value add(Value lhs, Value rhs);
  Value add(Value lhs, int64_t rhs);
  Value sub(Value lhs, Value rhs);
  Value mul(Value lhs, Value rhs);
  Value mul(Value lhs, int64_t rhs);
  Value udiv(Value lhs, Value rhs);
  Value udiv(Value lhs, int64_t rhs);
  Value urem(Value lhs, Value rhs);
  Value urem(Value lhs, int64_t rhs);
  Value bitAnd(Value lhs, Value rhs);
  Value bitAnd(Value lhs, int64_t rhs);
  Value compare(Predicate predicate, Value lhs, Value rhs);
  Value compare(Predicate predicate, Value lhs, int64_t rhs);
  Value select(Value condition, Value onTrue, Value onFalse);
  Values select(Value condition, const Values &onTrue, ValueRange onFalse);
  Value negate(Value condition);
  /// `lhs && rhs`: `rhs` may be poison where `lhs` is false. Null means true.
  Value both(Value lhs, Value rhs);
  /// Between integer or index types.
  Value castInteger(Value value, Type type, bool isSigned = true);
  Value castFloat(Value value, Type type);
  /// Turns poison, as in an idle lane, into some value.
  Value freeze(Value value);
  /// A cast that the conversion to LLVM resolves.
  Value bridge(Value value, Type type);
  Value shuffle(Value vector, llvm::ArrayRef<int64_t> elements);
  Value slice(Value vector, int64_t first, int64_t count);
  /// One vector of `pieces`, which may differ in length.
  Value join(ValueRange pieces);

  // Memory.

  Type pointerType();
  mlir::MemRefType workgroupType(llvm::ArrayRef<int64_t> shape, Type element);
  /// `pointer` advanced by `count` elements; either may be a vector.
  Value advance(Value pointer, Type element, Value count);
  Value advance(Value pointer, Type element, int64_t count);
  /// The address of an element. Indices left out are zero.
  Value address(Value memref, ValueRange indices = {});
  /// A view of the memory at `pointer`.
  Value memrefAt(Value pointer, mlir::MemRefType type,
                 ValueRange dynamicSizes = {});
  Value toStorage(Value value);
  Value fromStorage(Value stored, Type type);
  /// These need only the alignment of a scalar, even for a vector.
  Value load(Type type, Value pointer);
  void store(Value value, Value pointer);
  /// Room for `count` values, in the frame of the enclosing function.
  Value stackSlot(Type type, int64_t count = 1);
  /// A stack slot that now holds `value`.
  Value spill(Value value);
  /// One value of an LLVM struct or array type.
  Value aggregate(Type type, ValueRange fields);

  // Control flow.

  void ifThen(Value condition, llvm::function_ref<void()> then);
  Values ifElse(Value condition, TypeRange types,
                llvm::function_ref<Values()> then,
                llvm::function_ref<Values()> otherwise);
  Values forLoop(Value lower, Value upper, Value step, ValueRange inits,
                 llvm::function_ref<Values(Value, ValueRange)> body);
  /// A loop that compares as `model` does. `operands` and the arguments of
  /// `body` are in the order of scf.for's own.
  Values forLoopLike(mlir::scf::ForOp model, ValueRange operands,
                     llvm::function_ref<Values(ValueRange)> body);
  void forEach(Value lower, Value upper, int64_t step,
               llvm::function_ref<void(Value)> body);
  /// `before` returns the condition, then the values that it passes on.
  Values whileLoop(ValueRange inits, TypeRange passed,
                   llvm::function_ref<Values(ValueRange)> before,
                   llvm::function_ref<Values(ValueRange)> after);
  /// A heddle.serial or heddle.once.
  template <typename OpT>
  Values region(TypeRange types, llvm::function_ref<Values()> body) {
    auto op = make<OpT>(types);
    InsertionGuard guard(*this);
    createBlock(&op.getRegion());
    make<YieldOp>(body());
    return op.getResults();
  }
  /// Copies the single block of `region` here, and returns what it yields.
  Values inlineCopy(mlir::Region &region, ValueRange arguments);

  // Calls and ids.

  /// Calls a C function. Returns null if `result` is null.
  Value call(llvm::StringRef callee, ValueRange arguments, Type result = {});
  /// The same, for one of LLVM's intrinsics.
  Value intrinsic(llvm::StringRef name, ValueRange arguments, Type result = {});
  Value string(llvm::StringRef text);
  /// The current location, as the runtime's `where`.
  Value where() { return string(formatLocation(getLoc())); }
  Value functionPointer(mlir::func::FuncOp function);
  /// The number of thread `ids` in a block of `sizes`.
  Value linearize(ValueRange ids, ValueRange sizes);
  /// x, y and z of an op such as gpu.thread_id.
  template <typename OpT>
  Values xyz() {
    using mlir::gpu::Dimension;
    return {make<OpT>(Dimension::x), make<OpT>(Dimension::y),
            make<OpT>(Dimension::z)};
  }
  /// With constants for what is known of them.
  Values blockSizes();
  Value dynamicSharedMemory();
  Value threadCount();
  Value laneId(int64_t subgroupSize = abi::kSubgroupSize);
  Value subgroupId(int64_t subgroupSize = abi::kSubgroupSize);
  /// Applies `move`, which takes an i32 to another lane, to all of `value`.
  Value moveByWords(Value value, llvm::function_ref<Value(Value)> move);
};

} // namespace heddle

#endif // HEDDLE_SUPPORT_CODEBUILDER_H
