// How the host describes a kernel, and passes arguments to one on a GPU.

#include "heddle/Support/KernelAbi.h"

using namespace mlir;
using namespace heddle;

llvm::cl::ValuesClass heddle::getConventionNames() {
  return llvm::cl::values(
      clEnumValN(Convention::Descriptors, "descriptors", "All fields"),
      clEnumValN(Convention::BarePointers, "bare-pointers",
                 "A static memref is one pointer"),
      clEnumValN(Convention::Compact, "compact", "Only the dynamic fields"));
}

SmallVector<int64_t> heddle::getMemRefFields(MemRefType type) {
  auto [strides, offset] = type.getStridesAndOffset();
  SmallVector<int64_t> fields = {offset};
  llvm::append_range(fields, type.getShape());
  fields.append(strides);
  return fields;
}

bool heddle::canBeBarePointer(MemRefType type) {
  return ShapedType::isStaticShape(getMemRefFields(type));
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

bool KernelAbi::isCompact(Type argument) const {
  auto memref = dyn_cast<MemRefType>(argument);
  return memref &&
         (convention == Convention::Compact ||
          (convention == Convention::BarePointers && canBeBarePointer(memref)));
}

Type KernelAbi::getParameterType(Type argument, Type scalar) const {
  if (isNarrow && isa<IndexType, MemRefType>(argument) && scalar.isInteger())
    return IntegerType::get(scalar.getContext(), 32);
  return getStorageType(scalar);
}

SmallVector<Type> KernelAbi::getParameterTypes(TypeRange arguments) const {
  SmallVector<Type> parameters;
  for (Type argument : arguments) {
    auto add = [&](Type scalar) {
      parameters.push_back(getParameterType(argument, scalar));
    };
    if (!isCompact(argument)) {
      forEachScalar(getLLVMType(argument), add);
      continue;
    }
    add(LLVM::LLVMPointerType::get(argument.getContext()));
    for (int64_t field : getMemRefFields(cast<MemRefType>(argument)))
      if (ShapedType::isDynamic(field))
        add(IntegerType::get(argument.getContext(), 64));
  }
  return parameters;
}

SmallVector<int64_t> KernelAbi::getPointerOffsets(TypeRange arguments) const {
  SmallVector<int64_t> offsets = getOffsets(getParameterTypes(arguments));
  SmallVector<int64_t> result;
  size_t first = 0;
  for (Type argument : arguments) {
    if (isa<UnrankedMemRefType>(argument))
      result.push_back(-1);
    // A descriptor's first field is its rank, or the pointer to free.
    if (isCompact(argument) || isa<LLVM::LLVMPointerType>(argument))
      result.push_back(offsets[first]);
    else if (isa<BaseMemRefType>(argument))
      result.push_back(offsets[first + 1]);
    first += getParameterTypes(argument).size();
  }
  return result;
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
    auto add = [&](Value scalar) {
      parameters.push_back(
          b.castInteger(scalar, getParameterType(type, scalar.getType())));
    };
    if (!isCompact(type)) {
      takeApart(b, b.bridge(argument, getLLVMType(type)), add);
      continue;
    }
    add(b.make<BasePointerOp>(argument));
    auto metadata = b.make<memref::ExtractStridedMetadataOp>(argument);
    for (auto [field, value] :
         llvm::zip(getMemRefFields(cast<MemRefType>(type)),
                   metadata.getResults().drop_front()))
      if (ShapedType::isDynamic(field))
        add(b.toStorage(value));
  }
  return parameters;
}

Values KernelAbi::toArguments(CodeBuilder &b, ValueRange parameters,
                              TypeRange arguments) const {
  auto next = [&, position = size_t{0}](Type scalar) mutable {
    return b.castInteger(parameters[position++], scalar);
  };
  return llvm::map_to_vector(arguments, [&](Type type) {
    return isCompact(type)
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
