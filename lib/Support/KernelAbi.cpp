// How the host describes a kernel, and passes arguments to one on a GPU.

#include "heddle/Support/KernelAbi.h"

using namespace mlir;
using namespace heddle;

bool heddle::canBeBarePointer(MemRefType type) {
  auto [strides, offset] = type.getStridesAndOffset();
  return type.hasStaticShape() && ShapedType::isStaticShape(strides) &&
         ShapedType::isStatic(offset);
}

/// The fields or elements of an LLVM type; nothing for a scalar.
static std::optional<SmallVector<Type>> getParts(Type type) {
  if (auto record = dyn_cast<LLVM::LLVMStructType>(type))
    return llvm::to_vector(record.getBody());
  if (auto array = dyn_cast<LLVM::LLVMArrayType>(type))
    return SmallVector<Type>(array.getNumElements(), array.getElementType());
  if (auto vector = dyn_cast<VectorType>(type))
    return SmallVector<Type>(vector.getNumElements(), vector.getElementType());
  return std::nullopt;
}

static void forEachScalar(Type type, function_ref<void(Type)> visit) {
  std::optional<SmallVector<Type>> parts = getParts(type);
  if (!parts)
    return visit(type);
  for (Type part : *parts)
    forEachScalar(part, visit);
}

static void takeApart(CodeBuilder &b, Value value,
                      function_ref<void(Value)> visit) {
  std::optional<SmallVector<Type>> parts = getParts(value.getType());
  if (!parts)
    return visit(value);
  for (int64_t i : llvm::seq(std::ssize(*parts)))
    takeApart(b,
              isa<VectorType>(value.getType())
                  ? b.make<LLVM::ExtractElementOp>(value, b.i64(i)).getResult()
                  : b.make<LLVM::ExtractValueOp>(value, i).getResult(),
              visit);
}

static Value putTogether(CodeBuilder &b, Type type,
                         function_ref<Value(Type)> next) {
  std::optional<SmallVector<Type>> parts = getParts(type);
  if (!parts)
    return next(type);
  Values values = llvm::map_to_vector(
      *parts, [&](Type part) { return putTogether(b, part, next); });
  if (!isa<VectorType>(type))
    return b.aggregate(type, values);
  Value vector = b.make<LLVM::PoisonOp>(type);
  for (auto [i, element] : llvm::enumerate(values))
    vector = b.make<LLVM::InsertElementOp>(vector, element,
                                           b.i64(static_cast<int64_t>(i)));
  return vector;
}

bool KernelAbi::isBare(Type argument) const {
  auto memref = dyn_cast<MemRefType>(argument);
  return barePointers && memref && canBeBarePointer(memref);
}

Type KernelAbi::getParameterType(Type argument, Type scalar) const {
  if (isNarrow && isa<IndexType, MemRefType>(argument) && scalar.isInteger())
    return IntegerType::get(scalar.getContext(), 32);
  return getStorageType(scalar);
}

SmallVector<Type> KernelAbi::getParameterTypes(TypeRange arguments) const {
  SmallVector<Type> parameters;
  for (Type argument : arguments)
    forEachScalar(isBare(argument)
                      ? LLVM::LLVMPointerType::get(argument.getContext())
                      : getLLVMType(argument),
                  [&](Type scalar) {
                    parameters.push_back(getParameterType(argument, scalar));
                  });
  return parameters;
}

SmallVector<int64_t> KernelAbi::getOffsets(TypeRange parameters) {
  SmallVector<int64_t> offsets = {0};
  for (Type type : parameters) {
    int64_t bytes = getByteSize(type);
    offsets.back() = llvm::divideCeilSigned(offsets.back(), bytes) * bytes;
    offsets.push_back(offsets.back() + bytes);
  }
  return offsets;
}

Values KernelAbi::toParameters(CodeBuilder &b, ValueRange arguments) const {
  Values parameters;
  for (Value argument : arguments) {
    Type type = argument.getType();
    takeApart(b,
              isBare(type) ? b.make<BasePointerOp>(argument)
                           : b.bridge(argument, getLLVMType(type)),
              [&](Value scalar) {
                parameters.push_back(b.castInteger(
                    scalar, getParameterType(type, scalar.getType())));
              });
  }
  return parameters;
}

Values KernelAbi::toArguments(CodeBuilder &b, ValueRange parameters,
                              TypeRange arguments) const {
  auto next = [&, position = size_t{0}](Type scalar) mutable {
    return b.castInteger(parameters[position++], scalar);
  };
  return llvm::map_to_vector(arguments, [&](Type type) {
    return isBare(type)
               ? b.memrefAt(next(b.pointerType()), cast<MemRefType>(type))
               : b.bridge(putTogether(b, getLLVMType(type), next), type);
  });
}

void heddle::defineStruct(LLVM::GlobalOp global, Location loc,
                          function_ref<Values(CodeBuilder &)> fields) {
  CodeBuilder b(loc, &global.getInitializerRegion().emplaceBlock());
  Values values = fields(b);
  auto type = LLVM::LLVMStructType::getLiteral(
      b.getContext(), llvm::to_vector(ValueRange(values).getTypes()));
  b.make<LLVM::ReturnOp>(b.aggregate(type, values));
  global.setGlobalType(type);
  global.setLinkage(LLVM::Linkage::Internal);
}
