// Chooses how C code and the program call each other.

#include "heddle/Host/Passes.h"
#include "heddle/Support/KernelAbi.h"

namespace heddle {
#define GEN_PASS_DEF_SETCONVENTIONS
#include "heddle/Host/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// Upstream's convention holds for a whole function, and for direct calls.
static bool canTakeBarePointers(func::FuncOp function,
                                const SymbolUserMap &users) {
  auto canPass = [](Type type) {
    auto ranked = dyn_cast<MemRefType>(type);
    return ranked ? canBeBarePointer(ranked) : !isa<UnrankedMemRefType>(type);
  };
  return llvm::all_of(function.getArgumentTypes(), canPass) &&
         llvm::all_of(function.getResultTypes(), canPass) &&
         llvm::all_of(users.getUsers(function), llvm::IsaPred<func::CallOp>);
}

namespace {
struct SetConventionsPass
    : heddle::impl::SetConventionsBase<SetConventionsPass> {
  using Base::Base;

  void runOnOperation() override {
    SymbolTableCollection tables;
    SymbolUserMap users(tables, getOperation());
    StringRef wrapperAttr = LLVM::LLVMDialect::getEmitCWrapperAttrName();
    UnitAttr unit = UnitAttr::get(&getContext());
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      if (function->hasAttr(wrapperAttr) ||
          (function.isPrivate() && !function.isExternal()))
        continue;
      if (cWrappers && !function.isExternal())
        function->setAttr(wrapperAttr, unit);
      else if (barePointers && canTakeBarePointers(function, users))
        function->setAttr("llvm.bareptr", unit);
    }
  }
};
} // namespace
