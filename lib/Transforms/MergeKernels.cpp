// Moves all device code into one gpu.module.

#include "heddle/Support/CodeBuilder.h"
#include "heddle/Transforms/Passes.h"

#include "llvm/ADT/StringSet.h"

namespace heddle {
#define GEN_PASS_DEF_MERGEKERNELS
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static std::string toIdentifier(StringRef name) {
  std::string result = name.empty() || !llvm::isAlpha(name.front()) ? "k" : "";
  if (name.size() > 1 && name.front() == '_')
    result.clear();
  for (char c : name)
    result += llvm::isAlnum(c) ? c : '_';
  return result;
}

namespace {
struct MergeKernelsPass : heddle::impl::MergeKernelsBase<MergeKernelsPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    auto devices = collect<gpu::GPUModuleOp>(module);
    auto launches = findLaunches(module);
    // The names that libraries define are fixed, and kernels choose next.
    SmallVector<SymbolOpInterface> symbols;
    for (int turn : {0, 1, 2})
      for (gpu::GPUModuleOp device : devices)
        for (auto symbol : device.getOps<SymbolOpInterface>())
          if (turn == (isExternal(symbol)             ? 0
                       : isa<gpu::GPUFuncOp>(*symbol) ? 1
                                                      : 2))
            symbols.push_back(symbol);

    SymbolTableCollection tables;
    SymbolUserMap users(tables, module);
    llvm::StringMap<int> taken = {{"malloc", 0}, {"free", 0}, {"vprintf", 0}};
    llvm::StringSet<> declared;
    for (SymbolOpInterface &symbol : symbols) {
      if (isExternal(symbol)) {
        taken.try_emplace(symbol.getName());
        if (!declared.insert(symbol.getName()).second)
          symbol = nullptr;
        continue;
      }
      std::string stem = toIdentifier(symbol.getName());
      std::string name = stem;
      while (!taken.try_emplace(name).second)
        name = stem + "_" + std::to_string(++taken[stem]);
      StringAttr attr = StringAttr::get(&getContext(), name);
      if (!isa<gpu::GPUFuncOp>(*symbol))
        users.replaceAllUsesWith(symbol, attr);
      symbol.setName(attr);
    }

    auto merged = CodeBuilder(module.getLoc(), module.getBody())
                      .make<gpu::GPUModuleOp>("heddle.device");
    for (SymbolOpInterface symbol : symbols)
      if (symbol)
        symbol->moveBefore(merged.getBody(), merged.getBody()->end());
    for (auto &[kernel, ops] : launches)
      for (gpu::LaunchFuncOp launch : ops)
        setKernel(launch, kernel);
    for (gpu::GPUModuleOp device : devices)
      device.erase();
  }
};
} // namespace
