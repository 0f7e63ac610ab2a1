// Gives the lowerings that GPUs share AMD's ids, scopes and attributes.

#include "heddle/Targets/AMD/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERAMDATOMICS
#define GEN_PASS_DEF_LOWERAMDMEMORY
#define GEN_PASS_DEF_EMITROCDLMODULE
#include "heddle/Targets/AMD/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

namespace {
/// The offsets of implicit arguments, in version 5 of the code object.
enum Hidden : uint8_t {
  BlockCounts = 0,
  GroupSizes = 12,
  DynamicLdsSize = 120
};
} // namespace

static Value readHidden(CodeBuilder &b, Hidden field, unsigned bits,
                        int32_t index = 0) {
  constexpr unsigned kConstantAddressSpace = 4;
  Type pointer =
      LLVM::LLVMPointerType::get(b.getContext(), kConstantAddressSpace);
  Value address = b.make<LLVM::GEPOp>(
      pointer, b.getI8Type(),
      b.intrinsic("llvm.amdgcn.implicitarg.ptr", {}, pointer),
      ArrayRef<LLVM::GEPArg>{field + index * static_cast<int32_t>(bits / 8)});
  return b.castInteger(b.load(b.getIntegerType(bits), address), b.getI32Type(),
                       /*isSigned=*/false);
}

static Value readId(CodeBuilder &b, Id id, gpu::Dimension dim) {
  switch (id) {
  case Id::Thread:
    return b.makeNamed("rocdl.workitem.id." + stringifyEnum(dim), {},
                       b.getI32Type());
  case Id::Block:
    return b.makeNamed("rocdl.workgroup.id." + stringifyEnum(dim), {},
                       b.getI32Type());
  case Id::BlockSize:
    return readHidden(b, GroupSizes, 16, static_cast<int32_t>(dim));
  case Id::GridSize:
    return readHidden(b, BlockCounts, 32, static_cast<int32_t>(dim));
  case Id::ClusterSize:
    return b.i32(1);
  }
  llvm_unreachable("unknown id");
}

static int64_t getFlags(Operation *op) {
  if (isa<ROCDL::SSleepOp>(op))
    return abi::Spins;
  auto call = dyn_cast<ExternCallOp>(op);
  return call && call.getCallee() == "__ockl_printf_begin" ? abi::Prints
                                                           : int64_t{0};
}

static void markKernel(LLVM::LLVMFuncOp function, BlockSize block) {
  using ROCDL::ROCDLDialect;
  Builder b(function);
  function->setAttr(ROCDLDialect::getKernelFuncAttrName(), b.getUnitAttr());
  function->setAttr(
      ROCDLDialect::getFlatWorkGroupSizeAttrName(),
      b.getStringAttr(Twine(std::max<int64_t>(block.threads(), 1)) + "," +
                      Twine(block.maxThreads())));
  if (block.threads())
    function->setAttr(ROCDLDialect::getReqdWorkGroupSizeAttrName(),
                      b.getDenseI32ArrayAttr(block.dims));
}

namespace {
struct LowerAmdAtomicsPass
    : heddle::impl::LowerAmdAtomicsBase<LowerAmdAtomicsPass> {
  void runOnOperation() override {
    lowerGpuAtomics(getOperation(), {.blockScope = "workgroup",
                                     .deviceScope = "agent",
                                     .privateTest = "llvm.amdgcn.is.private",
                                     .pause = [](CodeBuilder &b) {
                                       b.make<ROCDL::SSleepOp>(1);
                                     }});
  }
};

struct LowerAmdMemoryPass
    : heddle::impl::LowerAmdMemoryBase<LowerAmdMemoryPass> {
  using Base::Base;

  void runOnOperation() override {
    constexpr int64_t kBytes = AmdArchitecture::kMaxSharedBytes;
    auto readDynamicBytes = [](CodeBuilder &b) {
      return readHidden(b, DynamicLdsSize, 32);
    };
    if (failed(lowerGpuMemory(getOperation(),
                              {arch, kBytes, kBytes, readDynamicBytes})))
      signalPassFailure();
  }
};

struct EmitRocdlModulePass
    : heddle::impl::EmitRocdlModuleBase<EmitRocdlModulePass> {
  using Base::Base;

  void runOnOperation() override {
    lowerIds(getOperation(), readId);
    emitDeviceModule(getOperation(), {getFlags, markKernel}, convention,
                     dropHost);
  }
};
} // namespace
