// Turns the gpu.module into a builtin.module of NVVM kernels.

#include "heddle/Runtime/Abi.h"
#include "heddle/Support/KernelAbi.h"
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

static Value readThreadId(CodeBuilder &b, gpu::Dimension dim) {
  if (BlockSize::of(b.getFunction()).dims[std::to_underlying(dim)] == 1)
    return b.i32(0);
  return readRegister<NVVM::ThreadIdXOp, NVVM::ThreadIdYOp, NVVM::ThreadIdZOp>(
      b, dim);
}

static Value readBlockSize(CodeBuilder &b, gpu::Dimension dim) {
  if (int32_t size =
          BlockSize::of(b.getFunction()).dims[std::to_underlying(dim)])
    return b.i32(size);
  return readRegister<NVVM::BlockDimXOp, NVVM::BlockDimYOp, NVVM::BlockDimZOp>(
      b, dim);
}

static void lowerId(Operation *op, const Architecture &arch) {
  using namespace NVVM;
  CodeBuilder b(op);
  auto readAll = [&](auto read) {
    return Values{read(b, gpu::Dimension::x), read(b, gpu::Dimension::y),
                  read(b, gpu::Dimension::z)};
  };
  Value id =
      TypeSwitch<Operation *, Value>(op)
          .Case([&](gpu::ThreadIdOp o) {
            return readThreadId(b, o.getDimension());
          })
          .Case([&](gpu::BlockDimOp o) {
            return readBlockSize(b, o.getDimension());
          })
          .Case([&](gpu::BlockIdOp o) {
            return readRegister<BlockIdXOp, BlockIdYOp, BlockIdZOp>(
                b, o.getDimension());
          })
          .Case([&](gpu::GridDimOp o) {
            return readRegister<GridDimXOp, GridDimYOp, GridDimZOp>(
                b, o.getDimension());
          })
          .Case([&](gpu::ClusterDimBlocksOp o) {
            return arch.hasClusters()
                       ? readRegister<ClusterDimBlocksXOp, ClusterDimBlocksYOp,
                                      ClusterDimBlocksZOp>(b, o.getDimension())
                       : b.i32(1);
          })
          .Case([&](ThreadIndexOp) {
            Values ids = readAll(readThreadId);
            return b.linearize(ids, readAll(readBlockSize));
          })
          .Default(Value());
  if (id)
    replaceOp(op, b.castInteger(id, b.getIndexType(), /*isSigned=*/false));
}

static int64_t getFlags(Operation *root) {
  int64_t flags = 0;
  root->walk([&](Operation *op) {
    auto call = dyn_cast<ExternCallOp>(op);
    auto alloca = dyn_cast<memref::AllocaOp>(op);
    if (isa<NVVM::NanosleepOp>(op))
      flags |= abi::Spins;
    if (call && call.getCallee() == "vprintf")
      flags |= abi::Prints;
    if (isa<CallOpInterface>(op) ||
        (alloca && !alloca.getType().hasStaticShape()))
      flags |= abi::GrowsStack;
    if (isa<memref::AllocOp, CallOpInterface>(op))
      flags |= abi::Allocates;
    if (isa<LLVM::IntToPtrOp, NVVM::CpAsyncBulkTensorGlobalToSharedClusterOp,
            NVVM::CpAsyncBulkTensorSharedCTAToGlobalOp>(op) ||
        (isa<memref::LoadOp, LLVM::LoadOp>(op) &&
         isa<BaseMemRefType, LLVM::LLVMPointerType, LLVM::LLVMStructType>(
             op->getResult(0).getType())))
      flags |= abi::FollowsPointers;
  });
  return flags;
}

static void emitKernel(gpu::GPUFuncOp kernel, int64_t flags,
                       bool barePointers) {
  CodeBuilder b(kernel);
  KernelAbi abi(kernel, barePointers);
  auto function = b.make<LLVM::LLVMFuncOp>(
      kernel.getName(), LLVM::LLVMFunctionType::get(
                            b.getType<LLVM::LLVMVoidType>(),
                            abi.getParameterTypes(kernel.getArgumentTypes())));
  function->setAttr(NVVM::NVVMDialect::getKernelFuncAttrName(),
                    b.getUnitAttr());
  function->setAttr(kNameAttr, b.getStringAttr(getKernelName(kernel)));
  function->setAttr(kFlagsAttr, b.getI64IntegerAttr(flags));
  if (Attribute moved = kernel->getAttr(kMovedBytesAttr))
    function->setAttr(kMovedBytesAttr, moved);
  // Without a bound, a kernel could take too many registers for a large block.
  if (BlockSize block = BlockSize::of(kernel); block.threads())
    function->setAttr(NVVM::NVVMDialect::getReqntidAttrName(),
                      b.getDenseI32ArrayAttr(block.dims));
  else
    function->setAttr(NVVM::NVVMDialect::getMaxntidAttrName(),
                      b.getDenseI32ArrayAttr({abi::kMaxBlockThreads, 1, 1}));

  b.setInsertionPointToStart(function.addEntryBlock(b));
  b.inlineCopy(kernel.getBody(), abi.toArguments(b, function.getArguments(),
                                                 kernel.getArgumentTypes()));
  b.make<LLVM::ReturnOp>(ValueRange());
  kernel.erase();
}

ModuleOp heddle::getNvvmModule(ModuleOp host) {
  return *host.getOps<ModuleOp>().begin();
}

namespace {
struct EmitNvvmModulePass
    : heddle::impl::EmitNvvmModuleBase<EmitNvvmModulePass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp host = getOperation();
    auto device = *host.getOps<gpu::GPUModuleOp>().begin();
    Architecture target(arch);
    for (Operation *op : collect<Operation *>(device))
      if (op != device)
        lowerId(op, target);

    int64_t ofCallees = 0;
    for (auto function : device.getOps<FunctionOpInterface>())
      if (!isa<gpu::GPUFuncOp>(function))
        ofCallees |= getFlags(function);
    for (auto kernel : collect<gpu::GPUFuncOp>(device)) {
      int64_t flags = getFlags(kernel);
      emitKernel(kernel, flags & abi::GrowsStack ? flags | ofCallees : flags,
                 barePointers);
    }

    auto module = ModuleOp::create(device.getLoc(), device.getName());
    module.getBodyRegion().takeBody(device.getBodyRegion());
    device.erase();
    if (dropHost)
      host.getBody()->clear();
    host.push_back(module);
  }
};
} // namespace
