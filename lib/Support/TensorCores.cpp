// Builds NVIDIA's mma.sync and ldmatrix.

#include "heddle/Support/TensorCores.h"

#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

using namespace mlir;
using namespace heddle;

static NVVM::MMATypes toPtxType(Type type) {
  using enum NVVM::MMATypes;
  if (type.isInteger())
    return type.isUnsignedInteger() ? u8 : s8;
  return type.isF16() ? f16 : type.isBF16() ? bf16 : type.isF32() ? tf32 : f64;
}

static Type getTupleType(CodeBuilder &b, Type type, size_t count) {
  return LLVM::LLVMStructType::getLiteral(b.getContext(),
                                          SmallVector<Type>(count, type));
}

Values heddle::unpack(CodeBuilder &b, Value value) {
  auto type = dyn_cast<LLVM::LLVMStructType>(value.getType());
  if (!type)
    return {value};
  return llvm::map_to_vector(llvm::seq(std::ssize(type.getBody())),
                             [&](int64_t i) -> Value {
                               return b.make<LLVM::ExtractValueOp>(value, i);
                             });
}

bool heddle::isSharedPointer(Type type) {
  auto pointer = dyn_cast<LLVM::LLVMPointerType>(type);
  return pointer && pointer.getAddressSpace() ==
                        static_cast<unsigned>(NVVM::NVVMMemorySpace::Shared);
}

Value heddle::toSharedSpace(CodeBuilder &b, Value pointer) {
  return b.make<LLVM::AddrSpaceCastOp>(
      b.getType<LLVM::LLVMPointerType>(
          static_cast<unsigned>(NVVM::NVVMMemorySpace::Shared)),
      pointer);
}

Values heddle::buildMma(CodeBuilder &b, MmaShape shape, ValueRange lhs,
                        ValueRange rhs, ValueRange sums) {
  Type word = shape.lhs.isF16()   ? VectorType::get(2, shape.lhs)
              : shape.lhs.isF64() ? shape.lhs
                                  : b.getI32Type();
  auto toWords = [&](ValueRange runs) {
    return llvm::map_to_vector(runs, [&](Value run) {
      return b.createOrFold<LLVM::BitcastOp>(word, run);
    });
  };
  return unpack(b, b.make<NVVM::MmaOp>(
                       getTupleType(b, sums.front().getType(), sums.size()),
                       toWords(lhs), toWords(rhs), sums,
                       ArrayRef<int64_t>{shape.rows, kTileLines, shape.depth},
                       std::nullopt,
                       shape.lhs.isInteger()
                           ? std::optional(NVVM::MMAIntOverflow::wrapped)
                           : std::nullopt,
                       std::array{toPtxType(shape.lhs), toPtxType(shape.rhs)},
                       std::array{NVVM::MMALayout::row, NVVM::MMALayout::col}));
}

Values heddle::buildTileLoad(CodeBuilder &b, Value row, int64_t count,
                             bool transposes) {
  return unpack(
      b,
      b.make<NVVM::LdMatrixOp>(
          count == 1 ? b.getI32Type() : getTupleType(b, b.getI32Type(), count),
          toSharedSpace(b, row), count,
          transposes ? NVVM::MMALayout::col : NVVM::MMALayout::row,
          b.getAttr<NVVM::LdStMatrixShapeAttr>(kTileLines, kTileLines),
          NVVM::LdStMatrixEltType::B16));
}
