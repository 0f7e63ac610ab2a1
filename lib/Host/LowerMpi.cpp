// Turns the ops of the mpi dialect into calls to the runtime.

#include "heddle/Host/Passes.h"
#include "heddle/Runtime/MpiAbi.h"
#include "heddle/Support/AbiBuilder.h"

#include "mlir/Dialect/MPI/IR/MPI.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERMPI
#include "heddle/Host/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// Handles and error classes are numbers.
static Type convert(Type type) {
  if (!isa<mpi::MPIDialect>(type.getDialect()))
    return type;
  return IntegerType::get(type.getContext(),
                          isa<mpi::RetvalType>(type) ? 32 : 64);
}

/// The length of `names` if `name` is not one of them.
static int64_t getPosition(ArrayRef<std::string_view> names, StringRef name) {
  return llvm::find(names, std::string_view(name)) - names.begin();
}

static std::optional<abi::MpiNumber> classify(Type element) {
  using enum abi::MpiNumber;
  auto complex = dyn_cast<ComplexType>(element);
  if (isa<Float32Type, Float64Type>(complex ? complex.getElementType()
                                            : element))
    return complex ? Complex : Float;
  if (element.isInteger(1) || element.isUnsignedInteger())
    return getByteSize(element) <= 8 ? std::optional(Unsigned) : std::nullopt;
  if (element.isIndex() ||
      (element.isInteger() &&
       llvm::is_contained({8U, 16U, 32U, 64U},
                          element.getIntOrFloatBitWidth())))
    return Signed;
  return std::nullopt;
}

namespace {
class MpiBuilder : public AbiBuilder {
public:
  explicit MpiBuilder(Operation *op) : AbiBuilder(op), op(op) {}

  /// Passes the op's operands, then `more`, then a place for a result other
  /// than the error.
  void lowerTo(StringRef name, Values more = {}) {
    bool isChecked = op->getNumResults() > 0 &&
                     isa<mpi::RetvalType>(op->getResult(0).getType());
    Values arguments = {words({where(), i64(isChecked)})};
    for (Value operand : op->getOperands())
      arguments.push_back(isa<MemRefType>(operand.getType())
                              ? view(operand)
                              : bridge(operand, convert(operand.getType())));
    arguments.append(more);
    Type result = op->getNumResults() > isChecked
                      ? convert(op->getResults().back().getType())
                      : Type();
    if (result)
      arguments.push_back(stackSlot(result));
    Value error = call(("heddleMpi" + name).str(), arguments, getI32Type());
    Values results(isChecked, error);
    if (result)
      results.push_back(load(result, arguments.back()));
    replaceWith(results);
  }

  void replaceWith(Values results) {
    for (auto [value, type] : llvm::zip(results, op->getResultTypes()))
      value = bridge(value, type);
    replaceOp(op, results);
  }

  void lower(mpi::RetvalCheckOp check) {
    replaceWith({compare(
        Predicate::eq, bridge(check.getVal(), getI32Type()),
        getPosition(abi::kMpiErrors, stringifyEnum(check.getErrclass())))});
  }

  LogicalResult lower(mpi::AllReduceOp reduce) {
    Type element = getElementTypeOrSelf(reduce.getSendbuf());
    StringRef kind = stringifyEnum(reduce.getOp());
    int64_t position = getPosition(abi::kMpiReductions, kind);
    std::optional<abi::MpiNumber> number = classify(element);
    if (element != getElementTypeOrSelf(reduce.getRecvbuf()))
      return reduce.emitError("the two buffers differ in their element type");
    if (!number || position == std::ssize(abi::kMpiReductions))
      return reduce.emitError()
             << "MPI cannot reduce " << element << " with " << kind;
    lowerTo("AllReduce", {i32(position), i32(std::to_underlying(*number))});
    return success();
  }

private:
  Operation *op;
};

struct LowerMpiPass : heddle::impl::LowerMpiBase<LowerMpiPass> {
  void lower(Operation *op) {
    MpiBuilder b(op);
    TypeSwitch<Operation *>(op)
        .Case([&](mpi::InitOp) { b.lowerTo("Init"); })
        .Case([&](mpi::FinalizeOp) { b.lowerTo("Finalize"); })
        .Case([&](mpi::CommWorldOp) { b.replaceWith({b.i64(0)}); })
        .Case([&](mpi::CommRankOp) { b.lowerTo("Rank"); })
        .Case([&](mpi::CommSizeOp) { b.lowerTo("Size"); })
        .Case([&](mpi::CommSplitOp) { b.lowerTo("Split"); })
        .Case([&](mpi::Barrier) { b.lowerTo("Barrier"); })
        .Case(
            [&](mpi::SendOp) { b.lowerTo("Send", {b.zero(b.pointerType())}); })
        .Case([&](mpi::RecvOp) {
          b.lowerTo("Receive", {b.zero(b.pointerType())});
        })
        .Case([&](mpi::ISendOp) { b.lowerTo("Send"); })
        .Case([&](mpi::IRecvOp) { b.lowerTo("Receive"); })
        .Case([&](mpi::Wait) { b.lowerTo("Wait"); })
        .Case([&](mpi::ErrorClassOp o) { b.replaceWith({o.getVal()}); })
        .Case([&](mpi::RetvalCheckOp o) { b.lower(o); })
        .Case([&](mpi::AllReduceOp o) {
          if (failed(b.lower(o)))
            signalPassFailure();
        });
  }

  void runOnOperation() override {
    if (!getContext().getLoadedDialect<mpi::MPIDialect>())
      return markAllAnalysesPreserved();
    for (Operation *op : collect<Operation *>(getOperation()))
      if (isa<mpi::MPIDialect>(op->getDialect()))
        lower(op);
    replaceTypes(getOperation(), convert);
  }
};
} // namespace
