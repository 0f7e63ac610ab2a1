// What gpu.all_reduce and gpu.subgroup_reduce compute.

#include "heddle/Support/Reductions.h"

#include "mlir/Dialect/GPU/Utils/GPUUtils.h"

using namespace mlir;
using namespace heddle;

std::optional<gpu::AllReduceOperation> heddle::getReductionKind(Operation *op) {
  auto all = dyn_cast<gpu::AllReduceOp>(op);
  return all ? all.getOp() : cast<gpu::SubgroupReduceOp>(op).getOp();
}

Value heddle::combine(CodeBuilder &b, Operation *op, Value lhs, Value rhs) {
  std::optional<gpu::AllReduceOperation> kind = getReductionKind(op);
  return kind ? combine(b, *kind, lhs, rhs)
              : b.inlineCopy(op->getRegion(0), {lhs, rhs}).front();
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

LogicalResult heddle::verifyClusters(Operation *root, int64_t subgroupSize) {
  for (auto op : collect<gpu::SubgroupReduceOp>(root)) {
    int64_t span =
        int64_t{op.getClusterSize().value_or(1)} * op.getClusterStride();
    if (span > subgroupSize)
      return op.emitError() << "a cluster spans " << span
                            << " lanes, but a subgroup has " << subgroupSize;
  }
  return success();
}
