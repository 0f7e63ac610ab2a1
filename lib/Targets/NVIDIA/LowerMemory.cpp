// Gives the shared lowerings of atomics and workgroup memory NVIDIA's traits.

#include "heddle/Targets/NVIDIA/Architecture.h"
#include "heddle/Targets/NVIDIA/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERNVIDIAATOMICS
#define GEN_PASS_DEF_LOWERNVIDIAMEMORY
#include "heddle/Targets/NVIDIA/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static void pauseThread(CodeBuilder &b) {
  constexpr int64_t kNanoseconds = 20;
  b.make<NVVM::NanosleepOp>(b.i32(kNanoseconds));
}

static Value readDynamicBytes(CodeBuilder &b) {
  return b.intrinsic("llvm.nvvm.read.ptx.sreg.dynamic_smem_size", ValueRange(),
                     b.getI32Type());
}

namespace {
struct LowerNvidiaAtomicsPass
    : heddle::impl::LowerNvidiaAtomicsBase<LowerNvidiaAtomicsPass> {
  void runOnOperation() override {
    lowerGpuAtomics(getOperation(), {.blockScope = "block",
                                     .deviceScope = "device",
                                     .privateTest = "llvm.nvvm.isspacep.local",
                                     .pause = pauseThread});
  }
};

struct LowerNvidiaMemoryPass
    : heddle::impl::LowerNvidiaMemoryBase<LowerNvidiaMemoryPass> {
  using Base::Base;

  void runOnOperation() override {
    constexpr int64_t kMaxStaticBytes = 48 << 10;
    if (failed(lowerGpuMemory(getOperation(),
                              {arch, Architecture(arch).getMaxSharedBytes(),
                               kMaxStaticBytes, readDynamicBytes})))
      signalPassFailure();
  }
};
} // namespace
