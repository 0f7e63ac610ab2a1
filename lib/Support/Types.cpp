// How values lie in memory.

#include "heddle/Support/Types.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVAttributes.h"

using namespace mlir;

Type heddle::getStorageType(Type type) {
  if (auto vector = dyn_cast<VectorType>(type)) {
    vector = vector.clone(getStorageType(vector.getElementType()));
    return vector.getRank() == 1 ? vector : getLLVMType(vector);
  }
  if (type.isIndex())
    return IntegerType::get(type.getContext(), 64);
  if (auto integer = dyn_cast<IntegerType>(type))
    return IntegerType::get(type.getContext(), llvm::PowerOf2Ceil(std::max(
                                                   integer.getWidth(), 8U)));
  return isa<FloatType, LLVM::LLVMPointerType>(type) ? type : getLLVMType(type);
}

bool heddle::isPaddedInMemory(Type type) {
  return type.isInteger() && type.getIntOrFloatBitWidth() !=
                                 getStorageType(type).getIntOrFloatBitWidth();
}

int64_t heddle::getByteSize(Type type) {
  if (isa<MemRefType>(type))
    type = getLLVMType(type);
  DataLayout layout;
  int64_t bytes = layout.getTypeSize(type);
  return type.isIntOrFloat() ? llvm::PowerOf2Ceil(bytes) : bytes;
}

std::optional<int64_t> heddle::getStaticBytes(MemRefType type) {
  SmallVector<int64_t> strides;
  int64_t offset = 0;
  if (!type.hasStaticShape() ||
      failed(type.getStridesAndOffset(strides, offset)) || offset < 0)
    return std::nullopt;
  if (llvm::is_contained(type.getShape(), 0))
    return 0;
  uint64_t elements = offset + 1;
  for (auto [size, stride] : llvm::zip(type.getShape(), strides)) {
    if (stride < 0)
      return std::nullopt;
    elements =
        llvm::SaturatingMultiplyAdd<uint64_t>(size - 1, stride, elements);
  }
  // Far past any limit, with room left to add such sizes up.
  constexpr uint64_t kHuge = uint64_t{1} << 48;
  return std::min(kHuge, llvm::SaturatingMultiply<uint64_t>(
                             elements, getByteSize(type.getElementType())));
}

bool heddle::isWorkgroupMemory(MemRefType type) {
  // NVIDIA and AMD both number it 3, as did the dialect before it had a name.
  if (auto number = dyn_cast_if_present<IntegerAttr>(type.getMemorySpace()))
    return number.getValue() == 3;
  if (auto storage =
          dyn_cast_if_present<spirv::StorageClassAttr>(type.getMemorySpace()))
    return storage.getValue() == spirv::StorageClass::Workgroup;
  return gpu::GPUDialect::hasWorkgroupMemoryAddressSpace(type);
}

bool heddle::isScalar(Type type) {
  return type.isIntOrIndexOrFloat() || isa<LLVM::LLVMPointerType>(type);
}

Type heddle::stripMemorySpaces(Type type) {
  return type.replace([](BaseMemRefType memref) -> Type {
    if (auto ranked = dyn_cast<MemRefType>(memref))
      return MemRefType::Builder(ranked).setMemorySpace({});
    return UnrankedMemRefType::get(memref.getElementType(), Attribute());
  });
}

Type heddle::getLLVMType(Type type) {
  return LLVMTypeConverter(type.getContext())
      .convertType(stripMemorySpaces(type));
}

LLVM::LLVMStructType heddle::getArgumentsType(MLIRContext *context,
                                              TypeRange arguments) {
  return LLVM::LLVMStructType::getLiteral(
      context, llvm::map_to_vector(arguments, getLLVMType));
}

void heddle::replaceTypes(Operation *root, function_ref<Type(Type)> replace) {
  AttrTypeReplacer replacer;
  replacer.addReplacement([&](Type type) { return replace(type); });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
  root->walk([](Operation *op) {
    if (isa<UnrealizedConversionCastOp, memref::MemorySpaceCastOp>(op) &&
        llvm::equal(op->getOperandTypes(), op->getResultTypes())) {
      op->replaceAllUsesWith(op->getOperands());
      op->erase();
    }
  });
}
