// Puts workgroup buffers in shared memory, and aligns vector accesses.

#include "heddle/Runtime/Abi.h"
#include "heddle/Support/CodeBuilder.h"
#include "heddle/Targets/GPU/Lowering.h"

using namespace mlir;
using namespace heddle;

namespace {
class SharedMemory {
public:
  explicit SharedMemory(gpu::GPUModuleOp device) : symbols(device) {}

  /// The first `movedBytes` of dynamic shared memory hold the static buffers.
  void lower(Operation *function, int64_t movedBytes,
             const MemoryTraits &traits) {
    for (auto op : collect<WorkgroupMemoryOp>(function)) {
      CodeBuilder b(op);
      auto offset = static_cast<int64_t>(op.getOffset());
      int64_t bytes =
          std::max<int64_t>(getStaticBytes(op.getType()).value_or(0), 1);
      // Each block has its own instance, so kernels can share a global.
      Value pointer =
          movedBytes
              ? b.advance(getDynamic(b), b.getI8Type(), offset)
              : getGlobal(b, "shared." + Twine(offset) + "." + Twine(bytes),
                          bytes);
      replaceOp(op, b.memrefAt(pointer, op.getType()));
    }
    for (auto op : collect<gpu::DynamicSharedMemoryOp>(function)) {
      CodeBuilder b(op);
      Value bytes = traits.readDynamicBytes(b);
      replaceOp(op,
                b.memrefAt(b.advance(getDynamic(b), b.getI8Type(), movedBytes),
                           op.getType(),
                           b.castInteger(b.add(bytes, -movedBytes),
                                         b.getIndexType())));
    }
  }

private:
  Value getDynamic(CodeBuilder &b) { return getGlobal(b, "$dynamic", 0); }

  /// LLVM finds the address space of each access again.
  Value getGlobal(CodeBuilder &b, const Twine &name, int64_t bytes) {
    auto global = symbols.lookup<LLVM::GlobalOp>(name.str());
    if (!global) {
      OpBuilder detached(b.getContext());
      global = LLVM::GlobalOp::create(
          detached, b.getLoc(), LLVM::LLVMArrayType::get(b.getI8Type(), bytes),
          /*isConstant=*/false,
          bytes ? LLVM::Linkage::Internal : LLVM::Linkage::External, name.str(),
          Attribute(), abi::kBufferAlignment, kSharedAddressSpace);
      symbols.insert(global);
    }
    return b.make<LLVM::AddrSpaceCastOp>(b.pointerType(),
                                         b.make<LLVM::AddressOfOp>(global));
  }

  SymbolTable symbols;
};
} // namespace

/// The bytes of the static buffers that `kernel` uses, and where the last ends.
static std::pair<int64_t, int64_t> measure(gpu::GPUFuncOp kernel) {
  Operation *root = findOp(kernel, llvm::IsaPred<CallOpInterface>)
                        ? kernel->getParentOp()
                        : kernel;
  DenseSet<std::pair<int64_t, int64_t>> buffers;
  root->walk([&](WorkgroupMemoryOp op) {
    if (auto owner = op->getParentOfType<gpu::GPUFuncOp>();
        !owner || owner == kernel)
      buffers.insert({op.getOffset(),
                      llvm::alignTo(getStaticBytes(op.getType()).value_or(0),
                                    abi::kBufferAlignment)});
  });
  int64_t total = 0;
  int64_t end = 0;
  for (auto [offset, bytes] : buffers) {
    total += bytes;
    end = std::max(end, offset + bytes);
  }
  return {total, end};
}

/// Returns how many bytes of static buffers go to dynamic shared memory.
static FailureOr<int64_t> fit(gpu::GPUFuncOp kernel,
                              ArrayRef<gpu::LaunchFuncOp> launches,
                              const MemoryTraits &traits) {
  auto [total, end] = measure(kernel);
  int64_t moved = total > traits.maxStaticBytes ? end : 0;
  auto verifySize = [&](Operation *op, int64_t dynamic) -> LogicalResult {
    if (int64_t bytes = std::max(total, moved) + dynamic;
        bytes > traits.maxBytes)
      return op->emitError() << "the kernel needs " << bytes
                             << " bytes of workgroup memory, and "
                             << traits.name << " has " << traits.maxBytes;
    return success();
  };
  if (failed(verifySize(kernel, 0)))
    return failure();
  if (Operation *call =
          moved ? findOp(kernel, llvm::IsaPred<CallOpInterface>) : nullptr)
    return call->emitError()
           << "a kernel with a call that cannot be inlined may have only "
           << traits.maxStaticBytes << " bytes of static workgroup memory";
  for (gpu::LaunchFuncOp launch : launches) {
    CodeBuilder b(launch);
    Value dynamic = launch.getDynamicSharedMemorySize()
                        ? launch.getDynamicSharedMemorySize()
                        : b.i32(0);
    if (failed(verifySize(launch, getConstantIntValue(dynamic).value_or(0))))
      return failure();
    launch.getDynamicSharedMemorySizeMutable().assign(b.add(dynamic, moved));
  }
  if (moved)
    kernel->setAttr(kMovedBytesAttr, Builder(kernel).getI64IntegerAttr(moved));
  return moved;
}

/// One instruction moves up to 16 bytes, if they are aligned. Allocators see to
/// that, but a view into bytes does not.
static void alignVectors(ModuleOp module) {
  if (findOp(module, [](Operation *op) {
        auto view = dyn_cast<memref::ViewOp>(op);
        return view && isa<VectorType>(view.getType().getElementType());
      }))
    return;
  module.walk([](Operation *op) {
    TypeSwitch<Operation *>(op).Case<memref::LoadOp, memref::StoreOp>(
        [](auto access) {
          auto type =
              dyn_cast<VectorType>(access.getMemRefType().getElementType());
          if (type && isOnDevice(access) && !access.getAlignment() &&
              !isPaddedInMemory(type.getElementType()))
            access.setAlignment(llvm::MinAlign(getByteSize(type), 16));
        });
  });
}

LogicalResult heddle::lowerGpuMemory(ModuleOp module,
                                     const MemoryTraits &traits) {
  alignVectors(module);
  DenseMap<Operation *, int64_t> movedBytes;
  for (auto &[kernel, launches] : findLaunches(module)) {
    std::optional<int64_t> moved = fit(kernel, launches, traits);
    if (!moved)
      return failure();
    movedBytes[kernel] = *moved;
  }
  for (auto device : module.getOps<gpu::GPUModuleOp>()) {
    SharedMemory shared(device);
    for (auto function : collect<FunctionOpInterface>(device))
      shared.lower(function, movedBytes.lookup(function), traits);
  }
  return success();
}
