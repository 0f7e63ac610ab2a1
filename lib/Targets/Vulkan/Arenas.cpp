// Finds what each pointer of a kernel points into.

#include "Arenas.h"
#include "heddle/Analysis/PassedValues.h"

#include "llvm/ADT/EquivalenceClasses.h"

#include <numeric>

using namespace mlir;
using namespace heddle;

using spirv::StorageClass;

static bool isPointer(Value value) {
  return isa<LLVM::LLVMPointerType>(value.getType());
}

std::optional<SmallVector<int64_t>> heddle::getScales(LLVM::GEPOp op) {
  SmallVector<int64_t> scales;
  for (Type type = op.getElemType(); scales.size() < op.getIndices().size();) {
    if (!type)
      return std::nullopt;
    scales.push_back(getByteSize(type));
    auto array = dyn_cast<LLVM::LLVMArrayType>(type);
    type = array ? array.getElementType() : nullptr;
  }
  return scales;
}

/// Pointers that may be equal, or be made from each other, are in one class.
static llvm::EquivalenceClasses<Value> groupPointers(gpu::GPUFuncOp kernel) {
  llvm::EquivalenceClasses<Value> classes;
  RegionBranchInverseSuccessorMapping passed = findPassedValues(kernel);
  auto add = [&](Value pointer) {
    classes.insert(pointer);
    for (OpOperand *source : passed.lookup(pointer))
      classes.unionSets(pointer, source->get());
  };
  Value constants;
  kernel.walk([&](Operation *op) {
    if (op == kernel)
      return;
    for (Region &region : op->getRegions())
      llvm::for_each(llvm::make_filter_range(region.getArguments(), isPointer),
                     add);
    for (Value result : llvm::make_filter_range(op->getResults(), isPointer)) {
      add(result);
      if (isa<LLVM::GEPOp, arith::SelectOp>(op))
        for (Value operand :
             llvm::make_filter_range(op->getOperands(), isPointer))
          classes.unionSets(result, operand);
      if (isa<PushConstantsOp>(op))
        classes.unionSets(constants = constants ? constants : result, result);
    }
  });
  return classes;
}

namespace {
struct Buffer {
  StorageClass storage;
  int64_t bytes = 0;
};
} // namespace

/// The buffer that `op` makes a pointer to, if it does not pass one on.
static std::optional<Buffer> getBuffer(Operation *op) {
  return TypeSwitch<Operation *, std::optional<Buffer>>(op)
      .Case([](BlockBufferOp o) {
        return Buffer{StorageClass::Workgroup,
                      static_cast<int64_t>(o.getBytes())};
      })
      .Case([](PushConstantsOp o) {
        return Buffer{StorageClass::PushConstant,
                      static_cast<int64_t>(o.getBytes())};
      })
      .Case([](ConstantBufferOp o) {
        return Buffer{StorageClass::Function, std::ssize(o.getBytes())};
      })
      .Case([](LLVM::AllocaOp o) {
        return Buffer{StorageClass::Function,
                      getConstantIntValue(o.getArraySize()).value_or(0) *
                          getByteSize(o.getElemType())};
      })
      .Case<LLVM::LoadOp, LLVM::IntToPtrOp>(
          [](auto) { return Buffer{StorageClass::PhysicalStorageBuffer}; })
      .Default(std::nullopt);
}

/// The scalar that `op` reads or writes through a pointer, if it does.
static Type getAccessedType(Operation *op) {
  return TypeSwitch<Operation *, Type>(op)
      .Case<LLVM::LoadOp, LLVM::AtomicRMWOp>([](auto o) { return o.getType(); })
      .Case([](LLVM::StoreOp o) { return o.getValue().getType(); })
      .Case([](LLVM::AtomicCmpXchgOp o) { return o.getVal().getType(); })
      .Case([](LoadMatrixOp o) {
        return cast<spirv::CooperativeMatrixType>(o.getType()).getElementType();
      })
      .Case([](StoreMatrixOp o) {
        return cast<spirv::CooperativeMatrixType>(o.getMatrix().getType())
            .getElementType();
      })
      .Default(Type());
}

/// The only type that is accessed, or else the narrowest integer. An atomic
/// needs a whole unit, of at least 32 bits.
static Type pickUnit(const Arena &arena, ArrayRef<Operation *> users,
                     Builder b) {
  SetVector<Type> types;
  int64_t least = 8, atomic = 0;
  for (Operation *op : users) {
    if (Type type = getAccessedType(op)) {
      types.insert(type);
      least = std::min(least, getByteSize(type));
      if (isAtomicAccess(op) && arena.storage == StorageClass::Workgroup)
        atomic = std::max({atomic, getByteSize(type), int64_t{4}});
    }
  }
  if (types.empty() || arena.storage == StorageClass::PushConstant)
    return b.getI32Type();
  bool hasContents =
      llvm::any_of(arena.buffers.keys(), llvm::IsaPred<ConstantBufferOp>);
  if (types.size() == 1 && !atomic && !hasContents &&
      types.front().isIntOrFloat())
    return types.front();
  return b.getIntegerType(8 * std::max(least, atomic));
}

static int64_t pickStep(const Arena &arena, ArrayRef<Operation *> users) {
  int64_t step = getByteSize(arena.unit);
  for (Operation *op : users)
    if (auto gep = dyn_cast<LLVM::GEPOp>(op))
      for (int64_t scale : getScales(gep).value_or(SmallVector<int64_t>()))
        step = std::gcd(step, scale);
  return step;
}

LogicalResult Arenas::analyze(gpu::GPUFuncOp kernel) {
  llvm::EquivalenceClasses<Value> classes = groupPointers(kernel);
  for (const auto *leader : classes) {
    if (!leader->isLeader())
      continue;
    Arena &arena = all.emplace_back();
    SmallVector<Operation *> users;
    for (Value pointer : classes.members(*leader)) {
      byPointer[pointer] = &arena;
      llvm::append_range(users, pointer.getUsers());
      Operation *op = pointer.getDefiningOp();
      std::optional<Buffer> buffer = op ? getBuffer(op) : std::nullopt;
      if (!buffer)
        continue;
      if (!arena.buffers.empty() && arena.storage != buffer->storage)
        return op->emitError("Vulkan cannot choose at run time between this "
                             "memory and memory of another kind");
      arena.storage = buffer->storage;
      int64_t offset = isa<PushConstantsOp>(op)
                           ? 0
                           : static_cast<int64_t>(
                                 llvm::alignTo(arena.bytes, kVulkanAlignment));
      arena.buffers[op] = offset;
      arena.bytes = std::max(arena.bytes, offset + buffer->bytes);
    }
    if (arena.isGlobal())
      continue;
    arena.unit = pickUnit(arena, users, Builder(kernel));
    arena.step = pickStep(arena, users);
  }
  return success();
}

bool heddle::isAtomicAccess(Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case<LLVM::LoadOp, LLVM::StoreOp>([](auto o) {
        return o.getOrdering() != LLVM::AtomicOrdering::not_atomic;
      })
      .Default(isa<LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp>(op));
}
