// Finds whether a buffer is only read.

#include "heddle/Analysis/Writes.h"
#include "heddle/Support/Upstream.h"

using namespace mlir;

/// The argument that a call or a launch passes `use` as; null if not known.
static Value findParameter(OpOperand &use) {
  Operation *op = use.getOwner();
  auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
  auto call = dyn_cast<CallOpInterface>(op);
  auto callee = dyn_cast_if_present<FunctionOpInterface>(
      launch ? SymbolTable::lookupNearestSymbolFrom(op, launch.getKernel())
             : call.resolveCallable());
  if (!callee || callee.isExternal())
    return {};
  OperandRange passed =
      launch ? launch.getKernelOperands() : call.getArgOperands();
  return callee.getArgument(use.getOperandNumber() -
                            passed.getBeginOperandIndex());
}

static bool onlyReads(Operation *op, Value memref) {
  if (isa<gpu::HostRegisterOp, gpu::HostUnregisterOp>(op))
    return true;
  auto effects = dyn_cast<MemoryEffectOpInterface>(op);
  // Through these, the buffer gets away.
  if (!effects || op->hasTrait<OpTrait::IsTerminator>() ||
      isa<memref::ExtractAlignedPointerAsIndexOp, UnrealizedConversionCastOp>(
          op))
    return false;
  SmallVector<MemoryEffects::EffectInstance> all;
  effects.getEffects(all);
  auto isOwn = [&](const auto &effect) { return effect.getValue() == memref; };
  return (all.empty() || llvm::any_of(all, isOwn)) &&
         llvm::all_of(all, [&](const auto &effect) {
           return isa<MemoryEffects::Read>(effect.getEffect()) ||
                  (effect.getValue() && !isOwn(effect));
         });
}

bool heddle::mayBeWritten(Value memref) {
  SetVector<Value> views;
  views.insert(memref);
  for (size_t next = 0; next < views.size(); ++next) {
    for (OpOperand &use : Value(views[next]).getUses()) {
      Operation *op = use.getOwner();
      if (isa<CallOpInterface, gpu::LaunchFuncOp>(op)) {
        Value parameter = findParameter(use);
        if (!parameter)
          return true;
        views.insert(parameter);
        continue;
      }
      if (!onlyReads(op, use.get()))
        return true;
      for (Value result : op->getResults())
        if (isa<BaseMemRefType, TensorType>(result.getType()))
          views.insert(result);
    }
  }
  return false;
}
