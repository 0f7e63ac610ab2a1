// Turns launches, memory ops and tokens into calls to the runtime.

#include "heddle/Host/Passes.h"
#include "heddle/Support/AbiBuilder.h"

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
  explicit HostOpBuilder(Operation *op) : AbiBuilder(op), op(op) {}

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
  Operation *op;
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

  LLVM::LLVMStructType type =
      getArgumentsType(b.getContext(), op.getKernelOperands().getTypes());
  Values fields;
  for (auto [operand, field] :
       llvm::zip(op.getKernelOperands(), type.getBody()))
    fields.push_back(b.bridge(operand, field));
  Value arguments = b.spill(b.aggregate(type, fields));
  // Only LLVM knows the target's padding.
  Value bytes = b.make<LLVM::PtrToIntOp>(
      b.getI64Type(), b.advance(b.zero(b.pointerType()), type, 1));

  Value kernel = b.make<LLVM::AddressOfOp>(
      b.pointerType(),
      getDescriptorName(op.getKernelModuleName(), op.getKernelName()));
  return b.callInOrder("Launch", {kernel, b.words(shape), arguments, bytes});
}

static Values lower(HostOpBuilder &b, gpu::AllocOp op) {
  MemRefType type = op.getType();
  Values sizes = b.sizes(type, op.getDynamicSizes());
  Value result = b.stackSlot(b.pointerType());
  Values results = b.callInOrder(
      "Alloc",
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
  void runOnOperation() override {
    ModuleOp module = getOperation();
    declareDescriptors(module);
    for (Operation *op : collect<Operation *>(module))
      TypeSwitch<Operation *>(op)
          .Case<gpu::LaunchFuncOp, gpu::AllocOp, gpu::DeallocOp, gpu::MemcpyOp,
                gpu::MemsetOp, gpu::WaitOp, gpu::SetDefaultDeviceOp>(
              [](auto typed) {
                HostOpBuilder b(typed);
                replaceOp(typed, lower(b, typed));
              })
          // The CPU reaches all host memory.
          .Case<gpu::HostRegisterOp, gpu::HostUnregisterOp>(
              [](auto typed) { typed.erase(); });
    Type token = IntegerType::get(&getContext(), 64);
    replaceTypes(module, [&](Type type) {
      return isa<gpu::AsyncTokenType>(type) ? token : type;
    });
  }
};
} // namespace
