// Takes a kernel's arguments and ids from its push constants.

#include "AbiLowering.h"
#include "Llvmpipe.h"
#include "heddle/Transforms/MaskedLoops.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERVULKANABI
#include "heddle/Targets/Vulkan/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

using vulkan::Header;

Value heddle::readHeader(CodeBuilder &b, size_t offset, unsigned bits,
                         unsigned index) {
  return b.load(b.getIntegerType(bits),
                b.advance(b.make<PushConstantsOp>(sizeof(Header)),
                          b.getI8Type(),
                          static_cast<int64_t>(offset + index * bits / 8)));
}

/// heddle-flatten-memrefs has left only these two kinds of uses.
static void replaceMemRef(CodeBuilder &b, Value memref, Value pointer,
                          function_ref<Value()> nextDynamic) {
  Values fields = llvm::map_to_vector(
      getMemRefFields(cast<MemRefType>(memref.getType())), [&](int64_t field) {
        return ShapedType::isDynamic(field)
                   ? b.castInteger(nextDynamic(), b.getIndexType())
                   : b.index(field);
      });
  for (Operation *user : llvm::make_early_inc_range(memref.getUsers()))
    replaceOp(user, isa<BasePointerOp>(user) ? Values{pointer}
                                             : concat({pointer, fields}));
}

static void lowerArguments(gpu::GPUFuncOp kernel, const VulkanTraits &traits) {
  CodeBuilder b(kernel.getLoc(), &kernel.front());
  // The ops that follow may be erased.
  b.setInsertionPoint(b.index(0).getDefiningOp());
  SmallVector<Type> types = KernelAbi(kernel, Convention::Compact)
                                .getParameterTypes(kernel.getArgumentTypes());
  SmallVector<int64_t> offsets = KernelAbi::getOffsets(types);
  constexpr int64_t kHeaderBytes = sizeof(Header);
  bool isPushed = kHeaderBytes + offsets.back() <= traits.maxPushBytes;
  Value base = b.advance(
      b.make<PushConstantsOp>(kHeaderBytes +
                              (isPushed ? offsets.back() : sizeof(uint64_t))),
      b.getI8Type(), kHeaderBytes);
  if (!isPushed)
    base = b.load(b.pointerType(), base);
  int64_t flags = isPushed ? 0 : vulkan::kSpillsParameters;
  if (findOp(kernel, llvm::IsaPred<gpu::PrintfOp>))
    flags |= abi::Prints;
  kernel->setAttr(kFlagsAttr, b.getI64IntegerAttr(flags));

  auto next = [&, position = size_t{0}]() mutable {
    Value parameter = b.load(types[position],
                             b.advance(base, b.getI8Type(), offsets[position]));
    ++position;
    return parameter;
  };
  for (Value argument : kernel.getArguments()) {
    Type type = argument.getType();
    auto nextScalar = [&] {
      Type scalar = getElementTypeOrSelf(type);
      return scalar.isIndex() ? b.castInteger(next(), scalar)
                              : b.fromStorage(next(), scalar);
    };
    if (isa<MemRefType>(type)) {
      Value pointer = next();
      replaceMemRef(b, argument,
                    traits.has("llvmpipe")
                        ? llvmpipe::hideUniformity(b, pointer)
                        : pointer,
                    next);
    } else if (auto vector = dyn_cast<VectorType>(type)) {
      // Its uses are extractions, which fold.
      Values elements(vector.getNumElements());
      std::ranges::generate(elements, nextScalar);
      argument.replaceAllUsesWith(
          b.make<vector::FromElementsOp>(vector, elements));
    } else {
      argument.replaceAllUsesWith(nextScalar());
    }
  }
}

/// The array has the largest size that a launch may ask for.
static void lowerDynamicMemory(gpu::GPUFuncOp kernel,
                               const VulkanTraits &traits) {
  auto uses = collect<gpu::DynamicSharedMemoryOp>(kernel);
  if (uses.empty())
    return;
  int64_t room = traits.maxSharedBytes;
  for (auto buffer : collect<BlockBufferOp>(kernel))
    room -= llvm::alignTo(buffer.getBytes(), kVulkanAlignment);
  room = std::clamp<int64_t>(
      room, 0, kernel->getAttrOfType<IntegerAttr>(kDynamicBytesAttr).getInt());
  CodeBuilder b(uses.front().getLoc(), &kernel.front());
  Value pointer = b.make<BlockBufferOp>(room);
  Value bytes = readHeader(b, offsetof(Header, dynamicSharedBytes), 32);
  b.make<cf::AssertOp>(b.compare(Predicate::ule, bytes, room),
                       "the Vulkan device has room for " +
                           std::to_string(room) +
                           " bytes of dynamic shared memory");
  for (gpu::DynamicSharedMemoryOp op : uses) {
    b.setInsertionPoint(op);
    replaceMemRef(b, op, pointer, [&] { return bytes; });
    op.erase();
  }
}

static void lowerConstant(memref::GetGlobalOp op, const SymbolTable &symbols) {
  auto values = cast<DenseElementsAttr>(
      symbols.lookup<memref::GlobalOp>(op.getName()).getConstantInitValue());
  Type element = values.getElementType();
  SmallVector<int8_t> bytes;
  for (Attribute value : values.getValues<Attribute>()) {
    auto real = dyn_cast<FloatAttr>(value);
    APInt bits = (real ? real.getValue().bitcastToAPInt()
                       : cast<IntegerAttr>(value).getValue())
                     .zext(8 * getByteSize(element));
    for (unsigned bit = 0; bit < bits.getBitWidth(); bit += 8)
      bytes.push_back(static_cast<int8_t>(bits.extractBitsAsZExtValue(8, bit)));
  }
  CodeBuilder b(op);
  replaceMemRef(b, op, b.make<ConstantBufferOp>(bytes), nullptr);
  op.erase();
}

static Value readSize(CodeBuilder &b, unsigned dim) {
  int32_t known = BlockSize::of(b.getFunction()).dims[dim];
  return known ? b.i32(known)
               : b.castInteger(readHeader(b, offsetof(Header, block), 16, dim),
                               b.getI32Type(), /*isSigned=*/false);
}

/// A workgroup is one row, since a driver may give each row its own subgroups.
static Value readId(CodeBuilder &b, Id id, gpu::Dimension dimension) {
  unsigned dim = std::to_underlying(dimension);
  switch (id) {
  case Id::Thread: {
    Value rest = b.castInteger(b.make<ThreadIndexOp>(), b.getI32Type());
    for (unsigned inner : llvm::seq(dim))
      rest = b.udiv(rest, readSize(b, inner));
    BlockSize block = BlockSize::of(b.getFunction());
    bool isLast = llvm::all_of(ArrayRef(block.dims).drop_front(dim + 1),
                               [](int32_t size) { return size == 1; });
    return isLast ? rest : b.urem(rest, readSize(b, dim));
  }
  case Id::BlockSize:
    return readSize(b, dim);
  case Id::Block:
    return b.add(
        b.castInteger(b.make<gpu::BlockIdOp>(dimension), b.getI32Type()),
        readHeader(b, offsetof(Header, firstBlock), 32, dim));
  case Id::GridSize:
    return readHeader(b, offsetof(Header, grid), 32, dim);
  case Id::ClusterSize:
    return b.i32(1);
  }
  llvm_unreachable("unknown id");
}

/// Every known driver fills subgroups in order, but none has to.
static void assertLaneOrder(gpu::GPUFuncOp kernel, int64_t subgroupSize) {
  CodeBuilder b(kernel.getLoc(), &kernel.front());
  Value lane = b.make<gpu::LaneIdOp>(IntegerAttr());
  b.make<cf::AssertOp>(
      b.compare(Predicate::eq, lane, b.laneId(subgroupSize)),
      "the Vulkan driver must fill subgroups with threads in order");
}

static LogicalResult lower(gpu::GPUFuncOp kernel, const SymbolTable &symbols,
                           const VulkanTraits &traits) {
  if (traits.has("llvmpipe"))
    llvmpipe::assertLoopsRan(kernel);
  if (findOp(kernel,
             llvm::IsaPred<ExchangeOp, gpu::SubgroupReduceOp, StoreMatrixOp>))
    assertLaneOrder(kernel, traits.subgroupSize);
  lowerDynamicMemory(kernel, traits);
  lowerArguments(kernel, traits);
  for (auto op : collect<memref::GetGlobalOp>(kernel))
    lowerConstant(op, symbols);
  if (failed(lowerVulkanMessages(kernel, traits.subgroupSize)))
    return failure();
  lowerIds(kernel, readId, /*keepsThreadIndex=*/true);
  llvm::for_each(collect<scf::ForOp>(kernel), expandToWhile);
  return success();
}

namespace {
struct LowerVulkanAbiPass
    : heddle::impl::LowerVulkanAbiBase<LowerVulkanAbiPass> {
  using Base::Base;

  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    for (auto kernel : getOperation().getOps<gpu::GPUFuncOp>())
      if (failed(lower(kernel, symbols, VulkanTraits(traits))))
        return signalPassFailure();
  }
};
} // namespace
