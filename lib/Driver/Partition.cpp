// Splits a lowered program into parts that compile apart.

#include "Partition.h"
#include "heddle/Dialect/HeddleOps.h"

using namespace mlir;
using namespace heddle;

void heddle::hideDefinitions(ModuleOp module) {
  for (Operation &op : *module.getBody())
    TypeSwitch<Operation *>(&op).Case<LLVM::LLVMFuncOp, LLVM::GlobalOp>(
        [&](auto symbol) {
          bool isDefined = !op.getRegion(0).empty() || op.hasAttr("value") ||
                           symbol.getLinkage() != LLVM::Linkage::External;
          if (isDefined) {
            symbol.setLinkage(LLVM::Linkage::Internal);
            symbol.removeComdatAttr();
          }
        });
}

/// A function is copied; a global stays with the host.
static Operation *import(Operation *symbol) {
  auto global = dyn_cast<LLVM::GlobalOp>(symbol);
  if (!global)
    return symbol->clone();
  // Without a value, external linkage would make it a declaration.
  if (global.getLinkage() == LLVM::Linkage::Internal && !global.getValue() &&
      !global.getInitializerBlock()) {
    OpBuilder b(global);
    b.createBlock(&global.getInitializerRegion());
    LLVM::ReturnOp::create(
        b, global.getLoc(),
        LLVM::ZeroOp::create(b, global.getLoc(), global.getType()).getResult());
  }
  global.setLinkage(LLVM::Linkage::External);
  auto declaration = global.cloneWithoutRegions();
  declaration.removeValueAttr();
  return declaration;
}

static OwningOpRef<ModuleOp> extract(LLVM::LLVMFuncOp entry,
                                     SymbolTable &host) {
  OwningOpRef<ModuleOp> part = ModuleOp::create(entry.getLoc());
  entry.setLinkage(LLVM::Linkage::External);
  LLVM::LLVMFuncOp moved = entry.cloneWithoutRegions();
  moved.getBody().takeBody(entry.getBody());
  part->push_back(moved);

  DenseSet<StringAttr> imported;
  // The loop reaches the ops that it appends.
  for (Operation &op : *part->getBody())
    if (auto uses = SymbolTable::getSymbolUses(&op))
      for (const SymbolTable::SymbolUse &use : *uses)
        if (StringAttr name = use.getSymbolRef().getRootReference();
            imported.insert(name).second)
          part->push_back(import(host.lookup(name)));
  return part;
}

SmallVector<OwningOpRef<ModuleOp>> heddle::extractKernels(ModuleOp host) {
  SymbolTable symbols(host);
  SmallVector<OwningOpRef<ModuleOp>> parts;
  for (auto function : host.getOps<LLVM::LLVMFuncOp>())
    if (function->hasAttr(kNameAttr))
      parts.push_back(extract(function, symbols));
  return parts;
}
