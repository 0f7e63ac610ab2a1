// Turns launches, memory ops and tokens into calls to the runtime.

#include "heddle/Host/Passes.h"
#include "heddle/Support/AbiBuilder.h"
#include "heddle/Support/KernelAbi.h"

#include "llvm/ADT/StringSet.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERHOSTOPS
#include "heddle/Host/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

namespace {
class HostOpBuilder : public AbiBuilder {
public:
  HostOpBuilder(Operation *op, std::optional<KernelAbi> gpuAbi)
      : AbiBuilder(op), op(op), gpuAbi(gpuAbi) {}

  /// An abi::Arguments.
  Value pack(ValueRange operands) {
    return gpuAbi ? packForGpu(*gpuAbi, operands) : packForCpu(operands);
  }

  /// Calls the runtime's function for `action`, or the checker's, with the op's
  /// place and abi::Order before `arguments`. Returns the op's token, if any.
  Values callInOrder(StringRef action, ValueRange arguments) {
    auto async = cast<gpu::AsyncOpInterface>(op);
    Values dependencies =
        llvm::map_to_vector(async.getAsyncDependencies(), [&](Value token) {
          return bridge(token, getI64Type());
        });
    Value result = async.getAsyncToken();
    bool hasToken = result != nullptr;
    auto site = op->getAttrOfType<IntegerAttr>(kSiteAttr);
    Values all = {site ? i32(site.getInt()) : where(),
                  words({i64(hasToken), i64(std::ssize(dependencies)),
                         words(dependencies)})};
    llvm::append_range(all, arguments);
    Value token = call(((site ? "heddleCheck" : "heddle") + action).str(), all,
                       getI64Type());
    return hasToken ? Values{bridge(token, result.getType())} : Values{};
  }

private:
  Value packForCpu(ValueRange operands) {
    LLVM::LLVMStructType type =
        getArgumentsType(getContext(), operands.getTypes());
    Values fields;
    for (auto [operand, field] : llvm::zip(operands, type.getBody()))
      fields.push_back(bridge(operand, field));
    // Only LLVM knows the target's padding.
    Value bytes = make<LLVM::PtrToIntOp>(getI64Type(),
                                         advance(zero(pointerType()), type, 1));
    Value none = zero(pointerType());
    return words({spill(aggregate(type, fields)), bytes, i64(0), none, none});
  }

  Value packForGpu(const KernelAbi &abi, ValueRange operands) {
    Values parameters = abi.toParameters(*this, operands);
    SmallVector<int64_t> offsets =
        KernelAbi::getOffsets(ValueRange(parameters).getTypes());
    Value data = stackSlot(getIntegerType(128), offsets.back() / 16 + 1);
    for (auto [parameter, offset] : llvm::zip(parameters, offsets))
      store(parameter, advance(data, getI8Type(), offset));
    Values buffers;
    for (Value operand : operands)
      buffers.append(pointees(operand));
    Values places =
        llvm::map_to_vector(abi.getPointerOffsets(operands.getTypes()),
                            [&](int64_t at) { return i64(at); });
    return words({data, i64(offsets.back()), i64(std::ssize(buffers)),
                  words(buffers), words(places)});
  }

  Operation *op;
  std::optional<KernelAbi> gpuAbi;
};
} // namespace

static Values lower(HostOpBuilder &b, gpu::LaunchFuncOp op) {
  Values shape;
  Value one = b.i64(1);
  for (gpu::KernelDim3 sizes :
       {op.getGridSizeOperandValues(), op.getBlockSizeOperandValues(),
        op.hasClusterSize() ? op.getClusterSizeOperandValues()
                            : gpu::KernelDim3{one, one, one}})
    shape.append({sizes.x, sizes.y, sizes.z});
  Value dynamicBytes = op.getDynamicSharedMemorySize();
  shape.push_back(dynamicBytes ? dynamicBytes : b.i64(0));

  Value kernel = b.make<LLVM::AddressOfOp>(
      b.pointerType(),
      getDescriptorName(op.getKernelModuleName(), op.getKernelName()));
  return b.callInOrder(
      "Launch", {kernel, b.words(shape), b.pack(op.getKernelOperands())});
}

static Values lower(HostOpBuilder &b, gpu::AllocOp op) {
  MemRefType type = op.getType();
  Values sizes = b.sizes(type, op.getDynamicSizes());
  Value result = b.stackSlot(b.pointerType());
  Values results = b.callInOrder(
      op.getHostShared() && !op->hasAttr(kSiteAttr) ? "AllocShared" : "Alloc",
      {b.shape(b.zero(b.pointerType()), type.getElementType(), sizes), result});
  results.insert(results.begin(), b.memrefAt(b.load(b.pointerType(), result),
                                             type, op.getDynamicSizes()));
  return results;
}

static Values lower(HostOpBuilder &b, gpu::DeallocOp op) {
  return b.callInOrder("Free", {b.make<BasePointerOp>(op.getMemref())});
}

static Values lower(HostOpBuilder &b, gpu::MemcpyOp op) {
  return b.callInOrder("Memcpy", {b.view(op.getDst()), b.view(op.getSrc())});
}

static Values lower(HostOpBuilder &b, gpu::MemsetOp op) {
  return b.callInOrder("Memset", {b.view(op.getDst()), b.spill(op.getValue())});
}

static Values lower(HostOpBuilder &b, gpu::WaitOp) {
  return b.callInOrder("Wait", {});
}

static Values lower(HostOpBuilder &b, gpu::SetDefaultDeviceOp op) {
  b.call("heddleSetDevice", {b.where(), op.getDevIndex()});
  return {};
}

static Values lower(HostOpBuilder &b, gpu::HostRegisterOp op) {
  b.call("heddleRegister", {b.where(), b.view(op.getValue())});
  return {};
}

static Values lower(HostOpBuilder &b, gpu::HostUnregisterOp op) {
  b.call("heddleUnregister", {b.where(), b.view(op.getValue())});
  return {};
}

static void declareDescriptors(ModuleOp module) {
  CodeBuilder b(module.getLoc(), module.getBody());
  llvm::StringSet<> declared;
  for (gpu::LaunchFuncOp op : collect<gpu::LaunchFuncOp>(module)) {
    std::string name =
        getDescriptorName(op.getKernelModuleName(), op.getKernelName());
    if (declared.insert(name).second)
      b.make<LLVM::GlobalOp>(b.getI8Type(), /*isConstant=*/false,
                             LLVM::Linkage::External, name, Attribute());
  }
}

namespace {
struct LowerHostOpsPass : heddle::impl::LowerHostOpsBase<LowerHostOpsPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    declareDescriptors(module);
    SymbolTableCollection symbols;
    auto getGpuAbi = [&](Operation *op) -> std::optional<KernelAbi> {
      auto launch = dyn_cast<gpu::LaunchFuncOp>(op);
      if (!launch || !forGpu)
        return std::nullopt;
      return KernelAbi(symbols.lookupSymbolIn(module, launch.getKernel()),
                       convention);
    };
    for (Operation *op : collect<Operation *>(module)) {
      // The CPU reaches all host memory.
      if (!forGpu && isa<gpu::HostRegisterOp, gpu::HostUnregisterOp>(op)) {
        op->erase();
        continue;
      }
      TypeSwitch<Operation *>(op)
          .Case<gpu::LaunchFuncOp, gpu::AllocOp, gpu::DeallocOp, gpu::MemcpyOp,
                gpu::MemsetOp, gpu::WaitOp, gpu::SetDefaultDeviceOp,
                gpu::HostRegisterOp, gpu::HostUnregisterOp>([&](auto typed) {
            HostOpBuilder b(typed, getGpuAbi(typed));
            replaceOp(typed, lower(b, typed));
          });
    }
    Type token = IntegerType::get(&getContext(), 64);
    replaceTypes(module, [&](Type type) {
      return isa<gpu::AsyncTokenType>(type) ? token : type;
    });
  }
};
} // namespace
