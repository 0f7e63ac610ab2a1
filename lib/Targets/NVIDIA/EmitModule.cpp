// Turns the gpu.module into a builtin.module of NVVM kernels.

#include "heddle/Targets/NVIDIA/Architecture.h"
#include "heddle/Targets/NVIDIA/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_EMITNVVMMODULE
#include "heddle/Targets/NVIDIA/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

template <typename X, typename Y, typename Z>
static Value readRegister(CodeBuilder &b, gpu::Dimension dim) {
  Type type = b.getI32Type();
  if (dim == gpu::Dimension::x)
    return b.make<X>(type);
  return dim == gpu::Dimension::y ? b.make<Y>(type).getResult()
                                  : b.make<Z>(type).getResult();
}

static Value readId(CodeBuilder &b, Id id, gpu::Dimension dim) {
  using namespace NVVM;
  switch (id) {
  case Id::Thread:
    return readRegister<ThreadIdXOp, ThreadIdYOp, ThreadIdZOp>(b, dim);
  case Id::BlockSize:
    return readRegister<BlockDimXOp, BlockDimYOp, BlockDimZOp>(b, dim);
  case Id::Block:
    return readRegister<BlockIdXOp, BlockIdYOp, BlockIdZOp>(b, dim);
  case Id::GridSize:
    return readRegister<GridDimXOp, GridDimYOp, GridDimZOp>(b, dim);
  case Id::ClusterSize:
    return readRegister<ClusterDimBlocksXOp, ClusterDimBlocksYOp,
                        ClusterDimBlocksZOp>(b, dim);
  }
  llvm_unreachable("unknown id");
}

static int64_t getFlags(Operation *op) {
  if (isa<NVVM::NanosleepOp>(op))
    return abi::Spins;
  if (isa<NVVM::CpAsyncBulkTensorGlobalToSharedClusterOp,
          NVVM::CpAsyncBulkTensorSharedCTAToGlobalOp>(op))
    return abi::FollowsPointers;
  auto call = dyn_cast<ExternCallOp>(op);
  return call && call.getCallee() == "vprintf" ? abi::Prints : int64_t{0};
}

static void markKernel(LLVM::LLVMFuncOp function, BlockSize block) {
  Builder b(function);
  function->setAttr(NVVM::NVVMDialect::getKernelFuncAttrName(),
                    b.getUnitAttr());
  // Without a bound, a kernel could take too many registers for a large block.
  if (block.threads())
    function->setAttr(NVVM::NVVMDialect::getReqntidAttrName(),
                      b.getDenseI32ArrayAttr(block.dims));
  else
    function->setAttr(NVVM::NVVMDialect::getMaxntidAttrName(),
                      b.getDenseI32ArrayAttr({abi::kMaxBlockThreads, 1, 1}));
}

namespace {
struct EmitNvvmModulePass
    : heddle::impl::EmitNvvmModuleBase<EmitNvvmModulePass> {
  using Base::Base;

  void runOnOperation() override {
    bool hasClusters = Architecture(arch).hasClusters();
    lowerIds(getOperation(), [&](CodeBuilder &b, Id id, gpu::Dimension dim) {
      return id == Id::ClusterSize && !hasClusters ? b.i32(1)
                                                   : readId(b, id, dim);
    });
    emitDeviceModule(getOperation(), {getFlags, markKernel}, convention,
                     dropHost);
  }
};
} // namespace
