// Finds the loads of a kernel that none of its writes can race with.

#include "QuietLoads.h"
#include "heddle/Analysis/Addresses.h"
#include "heddle/Support/AbiBuilder.h"

using namespace mlir;
using namespace heddle;

static bool isMemory(Type type) {
  return isa<BaseMemRefType, LLVM::LLVMPointerType>(type);
}

/// The kernel's argument, attribution or allocation that `memory` points into,
/// or its dynamic shared memory. Null if it is not known.
static Value getRoot(Value memory) {
  memory = getRootPointer(memory);
  if (auto base = memory.getDefiningOp<BasePointerOp>())
    memory = base.getMemref();
  memory = getViewedMemRef(memory);
  bool isRoot =
      isa<BlockArgument>(memory)
          ? isa<gpu::GPUFuncOp>(memory.getParentBlock()->getParentOp()) &&
                memory.getParentBlock()->isEntryBlock()
          : isa<memref::AllocOp, memref::AllocaOp, gpu::DynamicSharedMemoryOp>(
                memory.getDefiningOp());
  return isRoot && isa<MemRefType>(memory.getType()) ? memory : Value();
}

namespace {
/// What some ops do with memory.
struct Effects {
  void add(Operation *root) {
    root->walk([&](Operation *op) {
      auto interface = dyn_cast<MemoryEffectOpInterface>(op);
      SmallVector<MemoryEffects::EffectInstance> effects;
      if (interface)
        interface.getEffects(effects);
      bool takesMemory = llvm::any_of(op->getOperandTypes(), isMemory);
      isKnown &= !isa<CallOpInterface>(op) &&
                 (interface || !takesMemory ||
                  op->hasTrait<OpTrait::HasRecursiveMemoryEffects>());
      for (const MemoryEffects::EffectInstance &effect : effects) {
        Value buffer = effect.getValue() ? getRoot(effect.getValue()) : Value();
        if (isa<MemoryEffects::Read>(effect.getEffect())) {
          if (buffer)
            loads.emplace_back(op, buffer);
        } else if (takesMemory) {
          isKnown &= buffer != nullptr;
          written.insert(buffer);
          writesDynamic |=
              buffer && buffer.getDefiningOp<gpu::DynamicSharedMemoryOp>();
        }
      }
    });
  }

  bool leaves(Value buffer) const {
    return isKnown && !written.contains(buffer) &&
           !(writesDynamic &&
             buffer.getDefiningOp<gpu::DynamicSharedMemoryOp>());
  }

  SmallVector<std::pair<Operation *, Value>> loads;
  DenseSet<Value> written;
  bool writesDynamic = false;
  bool isKnown = true;
};
} // namespace

static bool isShared(Value buffer) {
  return isWorkgroupMemory(cast<MemRefType>(buffer.getType()));
}

QuietLoads QuietLoads::find(gpu::GPUFuncOp kernel) {
  QuietLoads quiet;
  auto isArgument = [&](Value buffer) {
    auto argument = dyn_cast<BlockArgument>(buffer);
    return argument && argument.getArgNumber() < kernel.getNumArguments();
  };
  Effects all;
  all.add(kernel);
  for (auto [op, buffer] : all.loads)
    if (isArgument(buffer) && all.leaves(buffer))
      quiet.loads.insert(op);
  for (unsigned position : llvm::seq(kernel.getNumArguments()))
    if (all.written.contains(kernel.getArgument(position)))
      quiet.targets.push_back(position);

  for (auto barrier : collect<gpu::BarrierOp>(kernel)) {
    Effects between;
    Operation *end = barrier->getNextNode();
    for (; end->getNextNode() && !isa<gpu::BarrierOp>(end);
         end = end->getNextNode())
      between.add(end);
    if (isa<gpu::BarrierOp, gpu::ReturnOp>(end))
      for (auto [op, buffer] : between.loads)
        if (isShared(buffer) && between.leaves(buffer))
          quiet.loads.insert(op);
  }
  return quiet;
}
