// Brings a program's own nvgpu and NVVM ops into the form that the passes know.

#include "heddle/Runtime/Abi.h"
#include "heddle/Support/TensorCores.h"
#include "heddle/Targets/NVIDIA/Passes.h"

#include "mlir/Conversion/NVGPUToNVVM/NVGPUToNVVM.h"
#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/NVGPU/IR/NVGPUDialect.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERNVGPU
#include "heddle/Targets/NVIDIA/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// Analyses must know an id for what it is.
static Value raiseRegister(CodeBuilder &b, StringRef name) {
  auto [which, axis] = name.rsplit('.');
  if (std::optional<gpu::Dimension> dim = gpu::symbolizeDimension(axis)) {
    StringRef id =
        StringSwitch<StringRef>(which)
            .Case("tid", gpu::ThreadIdOp::getOperationName())
            .Case("ntid", gpu::BlockDimOp::getOperationName())
            .Case("ctaid", gpu::BlockIdOp::getOperationName())
            .Case("nctaid", gpu::GridDimOp::getOperationName())
            .Case("clusterid", gpu::ClusterIdOp::getOperationName())
            .Case("nclusterid", gpu::ClusterDimOp::getOperationName())
            .Case("cluster.ctaid", gpu::ClusterBlockIdOp::getOperationName())
            .Case("cluster.nctaid", gpu::ClusterDimBlocksOp::getOperationName())
            .Default("");
    if (id.empty())
      return {};
    return b
        .OpBuilder::create(
            b.getLoc(), b.getStringAttr(id), {}, b.getIndexType(),
            b.getNamedAttr("dimension", b.getAttr<gpu::DimensionAttr>(*dim)))
        ->getResult(0);
  }
  if (name == "laneid")
    return b.make<gpu::LaneIdOp>(IntegerAttr());
  if (name == "warpid")
    return b.make<gpu::SubgroupIdOp>(IntegerAttr());
  if (name == "warpsize")
    return b.index(abi::kSubgroupSize);
  if (name != "cluster.ctarank")
    return {};
  Values ids = b.xyz<gpu::ClusterBlockIdOp>();
  return b.linearize(ids, b.xyz<gpu::ClusterDimBlocksOp>());
}

static void raise(Operation *op) {
  CodeBuilder b(op);
  StringRef name = op->getName().getStringRef();
  if (isa<NVVM::Barrier0Op>(op) ||
      (isa<NVVM::BarrierOp>(op) && op->getNumOperands() == 0)) {
    b.make<gpu::BarrierOp>();
    op->erase();
  } else if (name.consume_front("nvvm.read.ptx.sreg.")) {
    if (Value id = raiseRegister(b, name))
      replaceOp(op, b.castInteger(id, op->getResult(0).getType()));
  }
}

/// Memrefs lose their address spaces later on, but NVVM's pointers need them.
static void keepAddressSpace(UnrealizedConversionCastOp cast) {
  if (cast.getNumOperands() != 1 ||
      !isa<MemRefType>(cast.getOperand(0).getType()))
    return;
  Value memref = cast.getOperand(0);
  Type type = getLLVMType(memref.getType());
  for (Operation *user : llvm::make_early_inc_range(cast->getUsers())) {
    auto field = dyn_cast<LLVM::ExtractValueOp>(user);
    if (!field)
      continue;
    CodeBuilder b(field);
    Value value = isa<LLVM::LLVMPointerType>(field.getType())
                      ? Value(b.make<BasePointerOp>(memref))
                      : b.make<LLVM::ExtractValueOp>(b.bridge(memref, type),
                                                     field.getPosition());
    if (value.getType() != field.getType())
      value = b.make<LLVM::AddrSpaceCastOp>(field.getType(), value);
    replaceOp(field, value);
  }
  if (cast.use_empty())
    cast.erase();
}

/// Elsewhere the address of a workgroup buffer is a generic one, but code that
/// makes shared pointers or descriptors from numbers expects NVIDIA's own.
static void useSharedAddresses(gpu::GPUModuleOp device) {
  if (!findOp(device, [](Operation *op) {
        return isa<NVVM::WgmmaMmaAsyncOp>(op) ||
               (isa<LLVM::IntToPtrOp>(op) &&
                isSharedPointer(op->getResult(0).getType()));
      }))
    return;
  for (auto op : collect<memref::ExtractAlignedPointerAsIndexOp>(device)) {
    auto type = dyn_cast<MemRefType>(op.getSource().getType());
    if (!type || !isWorkgroupMemory(type))
      continue;
    CodeBuilder b(op);
    Value pointer = toSharedSpace(b, b.make<BasePointerOp>(op.getSource()));
    replaceOp(op,
              b.castInteger(b.make<LLVM::PtrToIntOp>(b.getI64Type(), pointer),
                            op.getType()));
  }
}

/// The runtime's own form of upstream's call has a place for its errors.
static void nameCaller(LLVM::CallOp call) {
  if (call.getCallee() != "mgpuTensorMapEncodeTiledMemref")
    return;
  CodeBuilder b(call);
  replaceOp(call, b.call("heddleEncodeTensorMap",
                         concat({b.where(), call.getArgOperands()}),
                         b.pointerType()));
}

namespace {
struct LowerNvgpuPass : heddle::impl::LowerNvgpuBase<LowerNvgpuPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    createConvertNVGPUToNVVMPass()->getDependentDialects(registry);
  }

  LogicalResult convert(ModuleOp module) {
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(createConvertNVGPUToNVVMPass());
    if (failed(runPipeline(pm, module)))
      return failure();
    llvm::for_each(collect<UnrealizedConversionCastOp>(module),
                   keepAddressSpace);
    llvm::for_each(collect<LLVM::CallOp>(module), nameCaller);
    replaceTypes(module, [&](Type type) -> Type {
      return isa<nvgpu::TensorMapDescriptorType>(type)
                 ? LLVM::LLVMPointerType::get(&getContext())
                 : type;
    });
    return success();
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto isNvgpu = [](Operation *op) {
      return isa<nvgpu::NVGPUDialect>(op->getDialect());
    };
    if (findOp(module, isNvgpu) && failed(convert(module)))
      return signalPassFailure();
    if (Operation *left = findOp(module, isNvgpu)) {
      left->emitError() << "Heddle cannot run '" << left->getName()
                        << "' in this form";
      return signalPassFailure();
    }
    llvm::for_each(module.getOps<gpu::GPUModuleOp>(), useSharedAddresses);
    llvm::for_each(
        llvm::filter_to_vector(collect<Operation *>(module), isNvvmOp), raise);
  }
};
} // namespace
