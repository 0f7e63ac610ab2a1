// Replaces pointers with addresses, or with indices into variables.

#include "Accessor.h"

using namespace mlir;
using namespace heddle;

using spirv::StorageClass;

/// The constant that an arena starts as, if any part of it does.
static Attribute getContents(const Arena &arena, int64_t count) {
  if (llvm::none_of(arena.buffers.keys(), llvm::IsaPred<ConstantBufferOp>))
    return {};
  SmallVector<char> bytes(count * getByteSize(arena.unit));
  for (auto [op, offset] : arena.buffers)
    if (auto constant = dyn_cast<ConstantBufferOp>(op))
      llvm::copy(constant.getBytes(), bytes.begin() + offset);
  return DenseElementsAttr::getFromRawBuffer(
      RankedTensorType::get(count, arena.unit), bytes);
}

static Value declare(const Arena &arena, gpu::GPUFuncOp kernel,
                     SpirvModule &module) {
  SpirvBuilder b(arena.buffers.front().first->getLoc(), &kernel.front());
  int64_t unitBytes = getByteSize(arena.unit);
  int64_t count =
      std::max<int64_t>(llvm::divideCeilSigned(arena.bytes, unitBytes), 1);
  Type type = spirv::ArrayType::get(arena.unit, count);
  if (arena.storage == StorageClass::Function)
    return b.variable(type, getContents(arena, count));
  if (arena.storage == StorageClass::PushConstant)
    type = spirv::StructType::get(
        spirv::ArrayType::get(arena.unit, count, unitBytes), /*offsetInfo=*/0);
  return b.make<spirv::AddressOfOp>(module.addVariable(
      type, arena.storage, stringifyStorageClass(arena.storage)));
}

namespace {
class PointerLowering {
public:
  LogicalResult run(gpu::GPUFuncOp kernel, SpirvModule &module,
                    const VulkanTraits &traits) {
    if (failed(arenas.analyze(kernel)))
      return failure();
    int64_t sharedBytes = 0;
    for (const Arena &arena : arenas.all) {
      if (!arena.isGlobal())
        arrays[&arena] = declare(arena, kernel, module);
      if (arena.storage == StorageClass::Workgroup)
        sharedBytes += llvm::alignTo(arena.bytes, kVulkanAlignment);
    }
    if (sharedBytes > traits.maxSharedBytes)
      return kernel.emitError()
             << "the kernel needs " << sharedBytes
             << " bytes of workgroup memory, and the Vulkan device has "
             << traits.maxSharedBytes;

    // All is looked up first, since new values may reuse the memory of old
    // ones.
    SmallVector<std::pair<Operation *, const Arena *>> ops;
    kernel.walk([&](Operation *op) {
      if (Value pointer = getPointer(op))
        ops.emplace_back(op, &arenas[pointer]);
    });
    for (auto [op, arena] : ops)
      if (auto store = dyn_cast<LLVM::StoreOp>(op);
          store && arenas.byPointer.contains(store.getValue()))
        return op->emitError("Vulkan cannot store a pointer");
    for (auto [key, arena] : arenas.byPointer)
      Value(key).setType(
          IntegerType::get(kernel.getContext(), arena->isGlobal() ? 64 : 32));
    for (auto [op, arena] : ops)
      lower(op, *arena);
    return success();
  }

private:
  /// The one that `op` goes through or makes, unless it only passes it on.
  static Value getPointer(Operation *op) {
    if (isa<LLVM::StoreOp, StoreMatrixOp>(op))
      return op->getOperand(1);
    if (isa<LLVM::LoadOp, LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp,
            LLVM::PtrToIntOp, LoadMatrixOp>(op))
      return op->getOperand(0);
    if (isa<LLVM::GEPOp, LLVM::IntToPtrOp, LLVM::ZeroOp, LLVM::AllocaOp,
            BlockBufferOp, ConstantBufferOp, PushConstantsOp>(op) &&
        isa<LLVM::LLVMPointerType>(op->getResult(0).getType()))
      return op->getResult(0);
    return {};
  }

  static Value advance(CodeBuilder &b, LLVM::GEPOp op, const Arena &arena) {
    std::optional<SmallVector<int64_t>> scales = getScales(op);
    if (!scales)
      return {};
    Value pointer = op->getOperand(0);
    for (auto [index, scale] : llvm::zip(op.getIndices(), *scales)) {
      auto constant = dyn_cast<IntegerAttr>(index);
      Value count = constant ? b.i64(constant.getInt()) : cast<Value>(index);
      pointer = b.add(pointer, b.mul(b.castInteger(count, pointer.getType()),
                                     scale / arena.step));
    }
    return pointer;
  }

  /// An atomic that is not relaxed gets a fence on each side.
  static Value inOrder(Accessor &b, LLVM::AtomicOrdering ordering,
                       function_ref<Value()> access) {
    bool isRelaxed = ordering <= LLVM::AtomicOrdering::monotonic;
    if (!isRelaxed)
      b.fence(kQueueScope);
    Value result = access();
    if (!isRelaxed)
      b.fence(kQueueScope);
    return result;
  }

  /// Its result is a struct, which only extractions may use.
  static void lower(Accessor &b, LLVM::AtomicCmpXchgOp op) {
    Value old = inOrder(b, op.getSuccessOrdering(), [&] {
      return b.compareAndSwap(op.getCmp(), op.getVal());
    });
    Values fields = {old, b.compare(Predicate::eq, old, op.getCmp())};
    for (Operation *user : llvm::make_early_inc_range(op->getUsers()))
      if (auto field = dyn_cast<LLVM::ExtractValueOp>(user))
        replaceOp(user, fields[field.getPosition().front()]);
    if (op->use_empty())
      op.erase();
  }

  /// An op that is left gets refused later.
  void lower(Operation *op, const Arena &arena) {
    Value pointer =
        op->getNumOperands()
            ? op->getOperand(isa<LLVM::StoreOp, StoreMatrixOp>(op) ? 1 : 0)
            : Value();
    Accessor b(op, arena, arrays.lookup(&arena), pointer);
    Type type = op->getNumResults() ? op->getResult(0).getType() : Type();
    auto give = [&](Value result) {
      if (result)
        replaceOp(op, result);
    };
    TypeSwitch<Operation *>(op)
        .Case([&](LLVM::GEPOp o) { give(advance(b, o, arena)); })
        .Case([&](LLVM::IntToPtrOp) { give(b.castInteger(pointer, type)); })
        .Case([&](LLVM::PtrToIntOp) {
          give(b.mul(b.castInteger(pointer, type), arena.step));
        })
        .Case([&](LLVM::LoadOp o) {
          give(inOrder(b, o.getOrdering(), [&] {
            return isAtomicAccess(o) ? b.loadAtomically(type)
                                     : b.loadValue(type);
          }));
        })
        .Case([&](LLVM::StoreOp o) {
          if (isAtomicAccess(o))
            inOrder(b, o.getOrdering(), [&] {
              return b.update(LLVM::AtomicBinOp::xchg, o.getValue());
            });
          else
            b.storeValue(o.getValue());
          o.erase();
        })
        .Case([&](LLVM::AtomicRMWOp o) {
          give(inOrder(b, o.getOrdering(),
                       [&] { return b.update(o.getBinOp(), o.getVal()); }));
        })
        .Case([&](LLVM::AtomicCmpXchgOp o) { lower(b, o); })
        .Case([&](LoadMatrixOp o) { give(b.loadMatrix(o)); })
        .Case([&](StoreMatrixOp o) {
          b.storeMatrix(o);
          o.erase();
        })
        .Default([&](Operation *) {
          give(b.integer(type, arena.buffers.lookup(op) / arena.step));
        });
  }

  Arenas arenas;
  DenseMap<const Arena *, Value> arrays;
};
} // namespace

LogicalResult heddle::lowerPointers(gpu::GPUFuncOp kernel, SpirvModule &module,
                                    const VulkanTraits &traits) {
  return PointerLowering().run(kernel, module, traits);
}
