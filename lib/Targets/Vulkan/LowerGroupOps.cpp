// Lowers ids, barriers, and the ops of subgroups and on matrices, to SPIR-V.

#include "SpirvBuilder.h"
#include "heddle/Transforms/MatrixBuilder.h"

using namespace mlir;
using namespace heddle;

using spirv::BuiltIn;
using spirv::CooperativeMatrixType;
using spirv::Scope;

static Value extract(CodeBuilder &b, Value composite, int32_t position) {
  return b.make<spirv::CompositeExtractOp>(composite, ArrayRef(position));
}

static Value readId(SpirvBuilder &b, Operation *op, SpirvModule &module) {
  auto read = [&](BuiltIn which, Type type) {
    return b.read(b.make<spirv::AddressOfOp>(module.getBuiltIn(which, type)));
  };
  Type word = b.getI32Type();
  auto block = dyn_cast<gpu::BlockIdOp>(op);
  Value id =
      block ? extract(b, read(BuiltIn::WorkgroupId, VectorType::get(3, word)),
                      static_cast<int32_t>(block.getDimension()))
            : read(isa<ThreadIndexOp>(op) ? BuiltIn::LocalInvocationIndex
                                          : BuiltIn::SubgroupLocalInvocationId,
                   word);
  return b.castInteger(id, op->getResult(0).getType(), /*isSigned=*/false);
}

static Value ballot(CodeBuilder &b, Type type) {
  Value words = b.make<spirv::GroupNonUniformBallotOp>(
      VectorType::get(4, b.getI32Type()), Scope::Subgroup, b.boolean(true));
  auto get = [&](int32_t word) {
    return b.castInteger(extract(b, words, word), type, /*isSigned=*/false);
  };
  return type.isInteger(32) ? get(0)
                            : b.add(get(0), b.mul(get(1), int64_t{1} << 32));
}

/// Only those of i32 are left, which give the same result in any order.
static Value reduce(CodeBuilder &b, gpu::SubgroupReduceOp op) {
  if (op->hasAttr(kBallotAttr))
    return ballot(b, op->getResult(0).getType());
  StringRef name = StringSwitch<StringRef>(stringifyEnum(op.getOp()))
                       .Case("add", "IAdd")
                       .Case("and", "BitwiseAnd")
                       .Case("or", "BitwiseOr")
                       .Case("xor", "BitwiseXor")
                       .Case("minsi", "SMin")
                       .Case("maxsi", "SMax")
                       .Case("minui", "UMin")
                       .Default("UMax");
  return b.makeNamed(
      "spirv.GroupNonUniform" + name, op.getValue(), op.getType(),
      {{"execution_scope", b.getAttr<spirv::ScopeAttr>(Scope::Subgroup)},
       {"group_operation",
        b.getAttr<spirv::GroupOperationAttr>(spirv::GroupOperation::Reduce)}});
}

/// A thread's elements can be indexed only in a variable.
static Value spillMatrix(SpirvBuilder &b, Value matrix) {
  Value variable = b.variable(matrix.getType());
  b.write(variable, matrix);
  return variable;
}

static Value getElement(SpirvBuilder &b, Value variable, Value index) {
  return b.make<spirv::AccessChainOp>(variable,
                                      b.castInteger(index, b.getI32Type()));
}

static Value lowerElementwise(SpirvBuilder &b,
                              gpu::SubgroupMmaElementwiseOp op) {
  Type type = op->getResult(0).getType();
  StringRef name = StringSwitch<StringRef>(stringifyEnum(op.getOpType()))
                       .Case("addf", "FAdd")
                       .Case("subf", "FSub")
                       .Case("mulf", "FMul")
                       .Case("divf", "FDiv")
                       .Case("addi", "IAdd")
                       .Case("subi", "ISub")
                       .Case("muli", "IMul")
                       .Case("divs", "SDiv")
                       .Case("divu", "UDiv")
                       .Case("negatef", "FNegate")
                       .Case("negates", "SNegate")
                       .Default("FConvert");
  return b.makeNamed("spirv." + name, op->getOperands(), type);
}

static Value multiply(CodeBuilder &b, gpu::SubgroupMmaComputeOp op) {
  using enum spirv::CooperativeMatrixOperandsKHR;
  spirv::CooperativeMatrixOperandsKHR signs = None;
  for (auto [operand, sign] :
       llvm::zip(op->getOperands(),
                 ArrayRef{ASigned, BSigned, CSigned | ResultSigned}))
    if (Type element =
            cast<CooperativeMatrixType>(operand.getType()).getElementType();
        element.isInteger() && !element.isUnsignedInteger())
      signs = signs | sign;
  return b.make<spirv::KHRCooperativeMatrixMulAddOp>(
      op->getOperand(0), op->getOperand(1), op->getOperand(2),
      signs == None
          ? nullptr
          : b.getAttr<spirv::CooperativeMatrixOperandsKHRAttr>(signs));
}

/// A matrix keeps the sign of its elements, which a scalar has lost.
static Value withSign(CodeBuilder &b, Value scalar, Type type) {
  return scalar.getType() == type ? scalar
                                  : b.make<spirv::BitcastOp>(type, scalar);
}

static Type getElementType(Type matrix) {
  return cast<CooperativeMatrixType>(matrix).getElementType();
}

/// Null for another op.
static Value lower(SpirvBuilder &b, Operation *op, SpirvModule &module) {
  Type type = op->getResult(0).getType();
  return TypeSwitch<Operation *, Value>(op)
      .Case<gpu::BlockIdOp, gpu::LaneIdOp, ThreadIndexOp>(
          [&](auto) { return readId(b, op, module); })
      .Case([&](ExchangeOp o) {
        return b.moveByWords(o.getValue(), [&](Value word) {
          return b.make<spirv::GroupNonUniformShuffleOp>(Scope::Subgroup, word,
                                                         o.getLane());
        });
      })
      .Case([&](gpu::SubgroupReduceOp o) { return reduce(b, o); })
      .Case([&](gpu::SubgroupMmaComputeOp o) { return multiply(b, o); })
      .Case([&](gpu::SubgroupMmaElementwiseOp o) {
        return lowerElementwise(b, o);
      })
      .Case([&](gpu::SubgroupMmaConstantMatrixOp o) {
        return b.make<spirv::CompositeConstructOp>(
            type, withSign(b, o.getValue(), getElementType(type)));
      })
      .Case([&](MatrixLengthOp) {
        return b.castInteger(b.make<spirv::KHRCooperativeMatrixLengthOp>(
                                 op->getOperand(0).getType()),
                             type);
      })
      .Case([&](gpu::SubgroupMmaExtractThreadLocalOp o) {
        return withSign(b,
                        b.read(getElement(b, spillMatrix(b, op->getOperand(0)),
                                          getElementIndex(b, o.getIndices()))),
                        type);
      })
      .Case([&](gpu::SubgroupMmaInsertThreadLocalOp o) {
        Value variable = spillMatrix(b, op->getOperand(1));
        b.write(getElement(b, variable, getElementIndex(b, o.getIndices())),
                withSign(b, o.getValue(), getElementType(type)));
        return b.read(variable);
      })
      .Case([&](arith::SelectOp o) -> Value {
        if (!isa<CooperativeMatrixType>(type))
          return {};
        return b
            .ifElse(
                o.getCondition(), type,
                [&] { return Values{o.getTrueValue()}; },
                [&] { return Values{o.getFalseValue()}; })
            .front();
      })
      .Default(Value());
}

void heddle::lowerGroupOps(gpu::GPUFuncOp kernel, SpirvModule &module) {
  for (Operation *op : collect<Operation *>(kernel)) {
    SpirvBuilder b(op);
    if (isa<gpu::BarrierOp, SubgroupBarrierOp>(op)) {
      Scope scope =
          isa<gpu::BarrierOp>(op) ? Scope::Workgroup : Scope::Subgroup;
      b.make<spirv::ControlBarrierOp>(scope, scope,
                                      SpirvBuilder::getFenceSemantics());
      op->erase();
    } else if (auto fence = dyn_cast<LLVM::FenceOp>(op)) {
      b.fence(fence.getSyncscope().value_or(""));
      op->erase();
    } else if (Value result =
                   op->getNumResults() == 1 ? lower(b, op, module) : Value()) {
      replaceOp(op, result);
    }
  }
}
