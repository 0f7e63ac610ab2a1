// Applies the transform script that a program carries.

#include "Script.h"
#include "heddle/Dialect/HeddleOps.h"

#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/Dialect/Transform/Transforms/TransformInterpreterUtils.h"
#include "mlir/IR/Verifier.h"

using namespace mlir;
using namespace heddle;

LogicalResult heddle::applyScript(ModuleOp module) {
  // The script is taken out first, so that it cannot match its own ops.
  OwningOpRef<ModuleOp> script = ModuleOp::create(module.getLoc());
  for (auto sequence : collect<transform::NamedSequenceOp>(module))
    sequence->moveBefore(script->getBody(), script->getBody()->end());
  // Tools wrap a module in one more.
  while (llvm::hasSingleElement(*module.getBody()) &&
         isa<ModuleOp>(module.getBody()->front())) {
    OwningOpRef<ModuleOp> inner = cast<ModuleOp>(module.getBody()->front());
    inner.get()->remove();
    module->setAttrs(inner.get()->getAttrDictionary());
    module.getBodyRegion().takeBody(inner->getBodyRegion());
  }
  // Nothing can call into a module without a name.
  for (auto inner : llvm::make_early_inc_range(module.getOps<ModuleOp>()))
    if (!inner.getName())
      inner.erase();

  auto entry = script->lookupSymbol<transform::NamedSequenceOp>(
      transform::TransformDialect::kTransformEntryPointSymbolName);
  if (!entry)
    return success();
  // This is where a script's passes and ops find their dialects.
  module.getContext()->loadAllAvailableDialects();
  return failure(
      failed(transform::applyTransformNamedSequence(module, entry, {}, {})) ||
      failed(verify(module)));
}
