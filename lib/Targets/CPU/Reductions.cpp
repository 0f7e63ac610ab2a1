// What gpu.all_reduce and gpu.subgroup_reduce compute, for both engines.

#include "Reductions.h"

#include "mlir/Dialect/GPU/Utils/GPUUtils.h"

using namespace mlir;
using namespace heddle;

Value heddle::combine(CodeBuilder &b, Operation *op, Value lhs, Value rhs) {
  auto all = dyn_cast<gpu::AllReduceOp>(op);
  std::optional<gpu::AllReduceOperation> kind =
      all ? all.getOp() : cast<gpu::SubgroupReduceOp>(op).getOp();
  if (!kind)
    return b.inlineCopy(all.getBody(), {lhs, rhs}).front();
  return combine(b, *kind, lhs, rhs);
}

Value heddle::combine(CodeBuilder &b, gpu::AllReduceOperation kind, Value lhs,
                      Value rhs) {
  return vector::makeArithReduction(b, b.getLoc(),
                                    gpu::convertReductionKind(kind), lhs, rhs);
}

Value heddle::getIdentity(CodeBuilder &b, gpu::AllReduceOperation kind,
                          Type type) {
  using enum gpu::AllReduceOperation;
  Type element = getElementTypeOrSelf(type);
  bool isFloat = isa<FloatType>(element);
  auto extreme = [&](APInt (*get)(unsigned)) -> Value {
    Value scalar = b.make<arith::ConstantOp>(
        b.getIntegerAttr(element, get(element.getIntOrFloatBitWidth())));
    return type == element ? scalar
                           : b.createOrFold<vector::BroadcastOp>(type, scalar);
  };
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  switch (kind) {
  case ADD:
    return isFloat ? b.real(type, -0.0) : b.zero(type);
  case MUL:
    return isFloat ? b.real(type, 1) : b.integer(type, 1);
  case OR:
  case XOR:
  case MAXUI:
    return b.zero(type);
  case AND:
  case MINUI:
    return b.integer(type, -1);
  case MINSI:
    return extreme(APInt::getSignedMaxValue);
  case MAXSI:
    return extreme(APInt::getSignedMinValue);
  case MINNUMF:
  case MAXNUMF:
    return b.real(type, std::numeric_limits<double>::quiet_NaN());
  case MINIMUMF:
    return b.real(type, kInfinity);
  case MAXIMUMF:
    return b.real(type, -kInfinity);
  }
  llvm_unreachable("unknown reduction");
}

Value heddle::reduceLanes(CodeBuilder &b, Operation *op, Value vector) {
  int64_t lanes = cast<VectorType>(vector.getType()).getNumElements();
  for (int64_t half = lanes / 2; half > 0; half /= 2) {
    Value low = b.slice(vector, 0, half);
    Value high = b.slice(vector, half, half);
    vector = combine(b, op, low, high);
  }
  return b.make<vector::ExtractOp>(vector, 0);
}
