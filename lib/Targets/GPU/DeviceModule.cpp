// Turns the gpu.module into a builtin.module of LLVM kernels.

#include "heddle/Targets/GPU/Lowering.h"

using namespace mlir;
using namespace heddle;

void heddle::lowerIds(
    Operation *root,
    function_ref<Value(CodeBuilder &, Id, gpu::Dimension)> read,
    bool keepsThreadIndex) {
  root->walk([&](Operation *op) {
    CodeBuilder b(op);
    auto get = [&](Id id, gpu::Dimension dim) {
      int32_t size =
          BlockSize::of(b.getFunction()).dims[std::to_underlying(dim)];
      if (id == Id::Thread && size == 1)
        return b.i32(0);
      return id == Id::BlockSize && size ? b.i32(size) : read(b, id, dim);
    };
    auto one = [&](Id id) {
      return [&, id](auto typed) { return get(id, typed.getDimension()); };
    };
    auto all = [&](Id id) {
      using enum gpu::Dimension;
      return Values{get(id, x), get(id, y), get(id, z)};
    };
    Value id = TypeSwitch<Operation *, Value>(op)
                   .Case<gpu::ThreadIdOp>(one(Id::Thread))
                   .Case<gpu::BlockDimOp>(one(Id::BlockSize))
                   .Case<gpu::BlockIdOp>(one(Id::Block))
                   .Case<gpu::GridDimOp>(one(Id::GridSize))
                   .Case<gpu::ClusterDimBlocksOp>(one(Id::ClusterSize))
                   .Default(Value());
    if (isa<ThreadIndexOp>(op) && !keepsThreadIndex) {
      Values ids = all(Id::Thread);
      id = b.linearize(ids, all(Id::BlockSize));
    }
    if (id)
      replaceOp(op, b.castInteger(id, b.getIndexType(), /*isSigned=*/false));
  });
}

static int64_t getFlags(Operation *root, const KernelTraits &traits) {
  int64_t flags = 0;
  root->walk([&](Operation *op) {
    auto alloca = dyn_cast<memref::AllocaOp>(op);
    flags |= traits.getFlags(op);
    if (isa<CallOpInterface>(op) ||
        (alloca && !alloca.getType().hasStaticShape()))
      flags |= abi::GrowsStack;
    if (isa<memref::AllocOp, CallOpInterface>(op))
      flags |= abi::Allocates;
    if (isa<LLVM::IntToPtrOp>(op) ||
        (isa<memref::LoadOp, LLVM::LoadOp>(op) &&
         isa<BaseMemRefType, LLVM::LLVMPointerType, LLVM::LLVMStructType>(
             op->getResult(0).getType())))
      flags |= abi::FollowsPointers;
  });
  return flags;
}

static void emitKernel(gpu::GPUFuncOp kernel, int64_t flags,
                       const KernelTraits &traits, Convention convention) {
  CodeBuilder b(kernel);
  KernelAbi abi(kernel, convention);
  auto function = b.make<LLVM::LLVMFuncOp>(
      kernel.getName(), LLVM::LLVMFunctionType::get(
                            b.getType<LLVM::LLVMVoidType>(),
                            abi.getParameterTypes(kernel.getArgumentTypes())));
  function->setAttr(kNameAttr, b.getStringAttr(getKernelName(kernel)));
  function->setAttr(kFlagsAttr, b.getI64IntegerAttr(flags));
  if (Attribute moved = kernel->getAttr(kMovedBytesAttr))
    function->setAttr(kMovedBytesAttr, moved);
  traits.mark(function, BlockSize::of(kernel));

  b.setInsertionPointToStart(function.addEntryBlock(b));
  b.inlineCopy(kernel.getBody(), abi.toArguments(b, function.getArguments(),
                                                 kernel.getArgumentTypes()));
  b.make<LLVM::ReturnOp>(ValueRange());
  kernel.erase();
}

void heddle::emitDeviceModule(ModuleOp host, const KernelTraits &traits,
                              Convention convention, bool dropHost) {
  auto device = *host.getOps<gpu::GPUModuleOp>().begin();
  int64_t ofCallees = 0;
  for (auto function : device.getOps<FunctionOpInterface>())
    if (!isa<gpu::GPUFuncOp>(function))
      ofCallees |= getFlags(function, traits);
  for (auto kernel : collect<gpu::GPUFuncOp>(device)) {
    int64_t flags = getFlags(kernel, traits);
    emitKernel(kernel, flags & abi::GrowsStack ? flags | ofCallees : flags,
               traits, convention);
  }

  auto module = ModuleOp::create(device.getLoc(), device.getName());
  module.getBodyRegion().takeBody(device.getBodyRegion());
  device.erase();
  if (dropHost)
    host.getBody()->clear();
  host.push_back(module);
}

ModuleOp heddle::getDeviceModule(ModuleOp host) {
  return *host.getOps<ModuleOp>().begin();
}
