// The heddle dialect, and queries about kernels.

#include "heddle/Dialect/HeddleOps.h"
#include "heddle/Runtime/Abi.h"

#include "mlir/IR/Remarks.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"

#include "heddle/Dialect/HeddleDialect.cpp.inc"
#define GET_OP_CLASSES
#include "heddle/Dialect/HeddleOps.cpp.inc"

using namespace mlir;
using namespace heddle;

void HeddleDialect::initialize() {
  addOperations<
#define GET_OP_LIST
#include "heddle/Dialect/HeddleOps.cpp.inc"
      >();
}

BlockSize BlockSize::of(Operation *function) {
  auto attr = function->getAttrOfType<DenseI32ArrayAttr>(kBlockSizeAttr);
  if (auto kernel = dyn_cast<gpu::GPUFuncOp>(function); kernel && !attr)
    attr = kernel.getKnownBlockSizeAttr();
  if (!attr || attr.size() != 3)
    return {};
  auto row = function->getAttrOfType<IntegerAttr>(kFusedRowAttr);
  return {{attr[0], attr[1], attr[2]},
          row ? static_cast<int32_t>(row.getInt()) : 0};
}

int64_t BlockSize::maxThreads() const {
  return threads() ? threads() : abi::kMaxBlockThreads;
}

bool BlockSize::isMultipleOf(int64_t count) const {
  int64_t factor = 1;
  for (int32_t size : dims)
    factor *= std::max(size, 1);
  return factor % count == 0;
}

llvm::MapVector<gpu::GPUFuncOp, SmallVector<gpu::LaunchFuncOp>>
heddle::findLaunches(ModuleOp module) {
  llvm::MapVector<gpu::GPUFuncOp, SmallVector<gpu::LaunchFuncOp>> launches;
  for (auto device : module.getOps<gpu::GPUModuleOp>())
    for (auto kernel : device.getOps<gpu::GPUFuncOp>())
      if (kernel.isKernel())
        launches.try_emplace(kernel);
  SymbolTableCollection symbols;
  module.walk([&](gpu::LaunchFuncOp launch) {
    if (auto kernel =
            symbols.lookupSymbolIn<gpu::GPUFuncOp>(module, launch.getKernel()))
      launches[kernel].push_back(launch);
  });
  return launches;
}

void heddle::setKernel(gpu::LaunchFuncOp launch, gpu::GPUFuncOp kernel) {
  launch.setKernelAttr(
      SymbolRefAttr::get(SymbolTable::getSymbolName(kernel->getParentOp()),
                         {FlatSymbolRefAttr::get(kernel)}));
}

int64_t heddle::countOps(Operation *root) {
  int64_t count = 0;
  root->walk([&](Operation *) { ++count; });
  return count;
}

Operation *heddle::findOp(Operation *root,
                          function_ref<bool(Operation *)> test) {
  Operation *found = nullptr;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!test(op))
      return WalkResult::advance();
    found = op;
    return WalkResult::interrupt();
  });
  return found;
}

bool heddle::isOnDevice(Operation *op) {
  return op->getParentOfType<gpu::GPUModuleOp>();
}

bool heddle::hasBlockSync(Operation *op) {
  return findOp(op, llvm::IsaPred<gpu::BarrierOp, gpu::AllReduceOp, OnceOp>);
}

bool heddle::canSkipBarrier(Operation *op) {
  return isa<scf::ForOp, scf::WhileOp>(op) && findOp(op, [&](Operation *inner) {
           return isa<gpu::BarrierOp>(inner) && inner->getParentOp() != op;
         });
}

bool heddle::isSubgroupOp(Operation *op) {
  return isa<SubgroupBarrierOp, ExchangeOp, gpu::SubgroupReduceOp>(op);
}

bool heddle::isNvvmOp(Operation *op) {
  auto intrinsic = dyn_cast<LLVM::CallIntrinsicOp>(op);
  return op->getName().getDialectNamespace() == "nvvm" ||
         (intrinsic && intrinsic.getIntrin().starts_with("llvm.nvvm."));
}

bool heddle::isRocdlOp(Operation *op) {
  return op->getName().getDialectNamespace() == "rocdl";
}

bool heddle::isEmulatedOp(Operation *op) {
  auto call = dyn_cast<ExternCallOp>(op);
  return call && (call.getCallee().starts_with("heddlePtx") ||
                  call.getCallee().starts_with("heddleGcn"));
}

bool heddle::isThreadId(Operation *op) {
  return isa<gpu::ThreadIdOp, gpu::GlobalIdOp, gpu::LaneIdOp, gpu::SubgroupIdOp,
             ThreadIndexOp, LaneOp>(op);
}

StringRef heddle::getKernelName(Operation *kernel) {
  auto name = kernel->getAttrOfType<StringAttr>(kNameAttr);
  return name ? name : SymbolTable::getSymbolName(kernel);
}

void heddle::remarkSlow(Location loc, const Twine &message) {
  remark::missed(loc, remark::RemarkOpts::name("slow").category("heddle"))
      << StringRef(message.str());
}

std::string heddle::getDescriptorName(StringRef module, StringRef kernel) {
  return ("heddle.kernel." + module + "::" + kernel).str();
}
