// Folds what the launches know into the kernels.

#include "heddle/Runtime/Abi.h"
#include "heddle/Support/CodeBuilder.h"
#include "heddle/Transforms/Passes.h"

#include <map>

namespace heddle {
#define GEN_PASS_DEF_SPECIALIZEKERNELS
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

using Launches = SmallVector<gpu::LaunchFuncOp>;

/// An invalid size counts as unknown: the runtime reports it, if it is reached.
static BlockSize getBlockSize(gpu::LaunchFuncOp launch) {
  BlockSize size;
  gpu::KernelDim3 operands = launch.getBlockSizeOperandValues();
  int64_t threads = 1;
  for (auto [dim, operand] :
       llvm::zip(size.dims, Values{operands.x, operands.y, operands.z})) {
    int64_t value = getConstantIntValue(operand).value_or(0);
    if (value < 1 || value > abi::kMaxBlockThreads / threads)
      continue;
    dim = static_cast<int32_t>(value);
    threads *= value;
  }
  return size;
}

/// The constant that `get` gives for every launch, or null.
static TypedAttr getCommonConstant(const Launches &launches,
                                   function_ref<Value(gpu::LaunchFuncOp)> get) {
  TypedAttr common;
  for (gpu::LaunchFuncOp launch : launches) {
    TypedAttr constant;
    if (!matchPattern(get(launch), m_Constant(&constant)) ||
        (common && constant != common))
      return {};
    common = constant;
  }
  return common;
}

static void foldArguments(gpu::GPUFuncOp kernel, const Launches &launches) {
  CodeBuilder b(kernel.getLoc(), &kernel.front());
  for (unsigned position : llvm::seq(kernel.getNumArguments())) {
    Value argument = kernel.getArgument(position);
    TypedAttr constant = getCommonConstant(
        launches, [&](auto op) { return op.getKernelOperand(position); });
    if (constant &&
        arith::ConstantOp::isBuildableWith(constant, argument.getType()))
      argument.replaceAllUsesWith(b.make<arith::ConstantOp>(constant));
  }
}

static void foldSizes(gpu::GPUFuncOp kernel, const Launches &launches,
                      BlockSize block) {
  std::array<int64_t, 3> grid{};
  for (unsigned dim : llvm::seq(3U)) {
    auto size = dyn_cast_if_present<IntegerAttr>(
        getCommonConstant(launches, [&](gpu::LaunchFuncOp op) {
          gpu::KernelDim3 sizes = op.getGridSizeOperandValues();
          return std::array{sizes.x, sizes.y, sizes.z}[dim];
        }));
    if (size && size.getInt() > 0 && size.getInt() <= abi::kMaxGridDim)
      grid[dim] = size.getInt();
  }

  auto fold = [&]<typename IdOp, typename SizeOp>(auto sizes, int64_t limit) {
    for (SizeOp op : collect<SizeOp>(kernel)) {
      if (int64_t size = sizes[std::to_underlying(op.getDimension())])
        replaceOp(op, CodeBuilder(op).index(size));
      else
        op.setUpperBound(APInt(64, limit));
    }
    for (IdOp op : collect<IdOp>(kernel)) {
      int64_t size = sizes[std::to_underlying(op.getDimension())];
      if (size == 1)
        replaceOp(op, CodeBuilder(op).index(0));
      else
        op.setUpperBound(APInt(64, size ? size : limit));
    }
  };
  fold.operator()<gpu::ThreadIdOp, gpu::BlockDimOp>(block.dims,
                                                    abi::kMaxBlockThreads);
  fold.operator()<gpu::BlockIdOp, gpu::GridDimOp>(grid, abi::kMaxGridDim);

  // The launches are the truth; these are only the program's hints.
  kernel.removeKnownBlockSizeAttr();
  kernel.removeKnownGridSizeAttr();
  kernel->setAttr(kBlockSizeAttr,
                  DenseI32ArrayAttr::get(kernel.getContext(), block.dims));
}

namespace {
struct SpecializeKernelsPass
    : heddle::impl::SpecializeKernelsBase<SpecializeKernelsPass> {
  using Base::Base;

  std::map<std::array<int32_t, 3>, Launches>
  groupByBlockSize(const Launches &launches) {
    std::map<std::array<int32_t, 3>, Launches> groups;
    for (gpu::LaunchFuncOp launch : launches)
      groups[getBlockSize(launch).dims].push_back(launch);
    if (groups.size() <= maxVersions)
      return groups;
    std::array<int32_t, 3> common = groups.begin()->first;
    for (const auto &group : groups)
      for (auto [known, dim] : llvm::zip(common, group.first))
        known = known == dim ? dim : 0;
    return {{common, launches}};
  }

  void specialize(gpu::GPUFuncOp kernel, const Launches &launches,
                  SymbolTable &symbols) {
    kernel->setAttr(kNameAttr,
                    StringAttr::get(&getContext(), getKernelName(kernel)));
    SmallVector<gpu::GPUFuncOp> versions = {kernel};
    auto groups = groupByBlockSize(launches);
    if (launches.empty())
      groups[BlockSize::of(kernel).dims];
    while (versions.size() < groups.size())
      symbols.insert(versions.emplace_back(kernel.clone()));
    for (auto [version, group] : llvm::zip(versions, groups)) {
      Launches folded = exportKernels ? Launches() : group.second;
      foldArguments(version, folded);
      foldSizes(version, folded, {group.first});
      for (gpu::LaunchFuncOp launch : group.second)
        setKernel(launch, version);
    }
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    // Folding alone finds sizes such as a memref.dim, and keeps every wait.
    GreedyRewriteConfig config;
    config.setRegionSimplificationLevel(GreedySimplifyRegionLevel::Disabled);
    (void)applyPatternsGreedily(module, FrozenRewritePatternSet(), config);

    SymbolTableCollection symbols;
    for (gpu::LaunchFuncOp launch : collect<gpu::LaunchFuncOp>(module)) {
      if (!symbols.lookupSymbolIn<gpu::GPUFuncOp>(module, launch.getKernel())) {
        launch.emitError() << "Heddle can launch only a gpu.func, which "
                           << launch.getKernel() << " is not";
        return signalPassFailure();
      }
    }
    for (auto &[kernel, launches] : findLaunches(module))
      specialize(kernel, launches,
                 symbols.getSymbolTable(kernel->getParentOp()));
  }
};
} // namespace
