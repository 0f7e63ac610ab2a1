// Turns launches, memory ops and tokens into calls to the runtime.

#include "heddle/Host/Passes.h"
#include "heddle/Support/CodeBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "llvm/ADT/StringSet.h"

namespace heddle {
#define GEN_PASS_DEF_LOWERHOSTOPS
#include "heddle/Host/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

namespace {
/// Builds the structs of Abi.h, whose fields are all 64 bits wide.
class HostOpBuilder : public CodeBuilder {
public:
  explicit HostOpBuilder(Operation *op) : CodeBuilder(op), op(op) {}

  /// The address of consecutive 64-bit fields.
  Value words(ValueRange fields) {
    Value slot =
        stackSlot(getI64Type(), std::max<int64_t>(1, std::ssize(fields)));
    for (auto [position, field] : llvm::enumerate(fields))
      store(field.getType().isIntOrIndex() ? castInteger(field, getI64Type())
                                           : field,
            advance(slot, getI64Type(), static_cast<int64_t>(position)));
    return slot;
  }

  /// An abi::View.
  Value view(Value data, Type element, ValueRange sizes, ValueRange strides) {
    return words({data, i64(getByteSize(element)), i64(std::ssize(sizes)),
                  words(sizes), words(strides)});
  }

  Value view(Value memref) {
    auto metadata = make<memref::ExtractStridedMetadataOp>(memref);
    return view(address(memref), getElementTypeOrSelf(memref),
                metadata.getSizes(), metadata.getStrides());
  }

  /// Calls `callee` with the op's place and abi::Order before `arguments`.
  /// Returns the op's token, if it has one.
  Values callInOrder(StringRef callee, ValueRange arguments) {
    auto async = cast<gpu::AsyncOpInterface>(op);
    Values dependencies =
        llvm::map_to_vector(async.getAsyncDependencies(), [&](Value token) {
          return bridge(token, getI64Type());
        });
    Value result = async.getAsyncToken();
    bool hasToken = result != nullptr;
    Values all = {where(), words({i64(hasToken), i64(std::ssize(dependencies)),
                                  words(dependencies)})};
    llvm::append_range(all, arguments);
    Value token = call(callee, all, getI64Type());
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
  return b.callInOrder("heddleLaunch",
                       {kernel, b.words(shape), arguments, bytes});
}

static Values lower(HostOpBuilder &b, gpu::AllocOp op) {
  MemRefType type = op.getType();
  Values sizes = getValueOrCreateConstantIndexOp(
      b, b.getLoc(),
      getMixedValues(type.getShape(), op.getDynamicSizes(), b.getContext()));
  Value result = b.stackSlot(b.pointerType());
  Values results = b.callInOrder(
      "heddleAlloc",
      {b.view(b.zero(b.pointerType()), type.getElementType(), sizes, {}),
       result});
  results.insert(results.begin(), b.memrefAt(b.load(b.pointerType(), result),
                                             type, op.getDynamicSizes()));
  return results;
}

static Values lower(HostOpBuilder &b, gpu::DeallocOp op) {
  return b.callInOrder("heddleFree", {b.make<BasePointerOp>(op.getMemref())});
}

static Values lower(HostOpBuilder &b, gpu::MemcpyOp op) {
  return b.callInOrder("heddleMemcpy",
                       {b.view(op.getDst()), b.view(op.getSrc())});
}

static Values lower(HostOpBuilder &b, gpu::MemsetOp op) {
  return b.callInOrder("heddleMemset",
                       {b.view(op.getDst()), b.spill(op.getValue())});
}

static Values lower(HostOpBuilder &b, gpu::WaitOp) {
  return b.callInOrder("heddleWait", {});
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
