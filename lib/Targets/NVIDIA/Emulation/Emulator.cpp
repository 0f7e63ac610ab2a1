// Replaces NVVM ops and system calls with what the PTX ISA says that they do.

#include "Emulator.h"
#include "heddle/Targets/NVIDIA/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_EMULATEINSTRUCTIONS
#define GEN_PASS_DEF_EMULATENVVM
#include "heddle/Targets/NVIDIA/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

Value Emulator::callPtx(StringRef name, ValueRange arguments, Type result) {
  return call(("heddlePtx" + name).str(), concat({where(), arguments}), result);
}

Value Emulator::toGeneric(Value pointer) {
  return createOrFold<LLVM::AddrSpaceCastOp>(pointerType(), pointer);
}

Values Emulator::when(Value predicate, function_ref<void()> body) {
  predicate ? ifThen(predicate, body) : body();
  return {};
}

Value Emulator::array(ValueRange values) {
  return spill(aggregate(
      LLVM::LLVMArrayType::get(values.front().getType(), values.size()),
      values));
}

void Emulator::copyBytes(Value to, Value from, Value count) {
  auto type = MemRefType::get(ShapedType::kDynamic, getI8Type());
  count = castInteger(count, getIndexType());
  Value source = memrefAt(from, type, count);
  make<memref::CopyOp>(source, memrefAt(to, type, count));
}

/// Those that only order or fetch memory, which is at once in step here.
static bool hasNoEffect(Operation *op) {
  using namespace NVVM;
  return isa<CpAsyncBulkCommitGroupOp, CpAsyncBulkPrefetchOp,
             CpAsyncBulkTensorPrefetchOp, CpAsyncBulkWaitGroupOp,
             FenceMbarrierInitOp, FenceProxyAcquireOp, FenceProxyOp,
             FenceProxyReleaseOp, MBarrierInvalOp, PrefetchOp, SetMaxRegisterOp,
             WgmmaFenceAlignedOp, WgmmaGroupSyncAlignedOp>(op);
}

Emulator::Results Emulator::emulate(Operation *op) {
  if (hasNoEffect(op))
    return Values();
  if (isa<NVVM::MembarOp, NVVM::FenceScClusterOp>(op))
    return when({},
                [&] { make<LLVM::FenceOp>(LLVM::AtomicOrdering::seq_cst); });
  for (auto family :
       {emulateScalarOp, emulateBarrier, emulateCopy, emulateMatrixOp})
    if (Results results = family(*this, op))
      return results;
  return std::nullopt;
}

static LogicalResult emulateInstructions(gpu::GPUModuleOp device,
                                         bool isChecked) {
  for (auto [site, op] : llvm::enumerate(collect<Operation *>(device))) {
    if (!isNvvmOp(op) &&
        !isa<LLVM::CallOp, LLVM::IntToPtrOp, LLVM::PtrToIntOp>(op))
      continue;
    if (Emulator::Results results =
            Emulator(op, static_cast<int64_t>(site), isChecked).emulate(op))
      replaceOp(op, *results);
    else if (isNvvmOp(op))
      return op->emitError()
             << "Heddle cannot " << (isChecked ? "check" : "emulate")
             << " this '" << op->getName() << "'";
  }
  return success();
}

namespace {
struct EmulateInstructionsPass
    : heddle::impl::EmulateInstructionsBase<EmulateInstructionsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (findOp(getOperation(), isNvvmOp) &&
        failed(emulateInstructions(getOperation(), check)))
      signalPassFailure();
  }
};

struct EmulateNvvmPass : heddle::impl::EmulateNvvmBase<EmulateNvvmPass> {
  void runOnOperation() override {
    if (failed(emulateDeviceModule(
            getOperation(), NVVM::NVVMDialect::getKernelFuncAttrName(),
            NVVM::NVVMDialect::getReqntidAttrName(),
            [](gpu::GPUModuleOp device) {
              return emulateInstructions(device, /*isChecked=*/false);
            })))
      signalPassFailure();
  }
};
} // namespace
