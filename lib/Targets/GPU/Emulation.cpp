// Makes a device module a gpu.module for the reference engine.

#include "heddle/Targets/GPU/Lowering.h"

using namespace mlir;
using namespace heddle;

static bool isShared(LLVM::GlobalOp global) {
  return global.getAddrSpace() == kSharedAddressSpace;
}

/// An external variable in shared memory is the dynamic part.
static void emulateSharedMemory(gpu::GPUModuleOp device) {
  SymbolTableCollection tables;
  SymbolUserMap users(tables, device);
  int64_t end = 0;
  for (LLVM::GlobalOp global :
       llvm::filter_to_vector(collect<LLVM::GlobalOp>(device), isShared)) {
    int64_t bytes = getByteSize(global.getType());
    for (Operation *address : users.getUsers(global)) {
      CodeBuilder b(address);
      Value buffer = global.getLinkage() == LLVM::Linkage::External
                         ? b.dynamicSharedMemory()
                         : b.make<WorkgroupMemoryOp>(
                               b.workgroupType(bytes, b.getI8Type()), end);
      replaceOp(address, {b.make<BasePointerOp>(buffer)});
    }
    end += llvm::divideCeilSigned(bytes, abi::kBufferAlignment) *
           abi::kBufferAlignment;
    global.erase();
  }
  for (auto cast : collect<LLVM::AddrSpaceCastOp>(device))
    if (cast.getType() == cast.getArg().getType())
      replaceOp(cast, cast.getArg());
}

/// The driver refuses a launch with another block size.
static void requireBlockSize(CodeBuilder &b, ArrayRef<int32_t> required) {
  for (auto [size, wanted] : llvm::zip(b.xyz<gpu::BlockDimOp>(), required))
    b.ifThen(b.compare(Predicate::ne, size, wanted), [&] {
      b.call("heddleHostAssertFailed",
             {b.where(),
              b.string("the block size is the one that the kernel requires")});
    });
}

/// A gpu.func takes the kernel's name, and calls it.
static void wrapKernel(LLVM::LLVMFuncOp function, StringRef sizeAttr) {
  CodeBuilder b(function);
  auto kernel = b.make<gpu::GPUFuncOp>(
      function.getName(), b.getFunctionType(function.getArgumentTypes(), {}));
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());
  kernel->setAttr(kNameAttr, function->getAttr(kNameAttr));
  b.setInsertionPointToStart(&kernel.front());
  if (auto required = function->getAttrOfType<DenseI32ArrayAttr>(sizeAttr))
    requireBlockSize(b, required);
  function->setDiscardableAttrs(b.getDictionaryAttr({}));
  function.setName((function.getName() + ".entry").str());
  b.make<LLVM::CallOp>(function, kernel.getArguments());
  b.make<gpu::ReturnOp>();
}

LogicalResult heddle::emulateDeviceModule(
    ModuleOp host, StringRef kernelAttr, StringRef sizeAttr,
    function_ref<LogicalResult(gpu::GPUModuleOp)> emulateInstructions) {
  ModuleOp module = getDeviceModule(host);
  auto device =
      CodeBuilder(module).make<gpu::GPUModuleOp>(module.getName().value_or(""));
  device.getBodyRegion().takeBody(module.getBodyRegion());
  module.erase();

  emulateSharedMemory(device);
  if (failed(emulateInstructions(device)))
    return failure();
  for (auto address : collect<LLVM::AddressOfOp>(device))
    if (address->use_empty())
      address.erase();
  for (auto function : collect<LLVM::LLVMFuncOp>(device))
    if (function->hasAttr(kernelAttr))
      wrapKernel(function, sizeAttr);
  return success();
}
