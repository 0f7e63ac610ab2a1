// Respells affine-map layouts of memrefs as strided layouts.

#ifndef HEDDLE_LIB_INPUT_UPGRADE_LAYOUTS_H
#define HEDDLE_LIB_INPUT_UPGRADE_LAYOUTS_H

#include "Tree.h"

namespace heddle::input {

/// Up to LLVM 15 a strided layout was an affine map, and `offset:, strides:` a
/// second spelling of the same type. Every such map in `nodes` is respelled, so
/// that types which were equal stay equal, and equal those that MLIR infers.
void upgradeLayouts(Nodes &nodes, Tree &tree);

} // namespace heddle::input

#endif // HEDDLE_LIB_INPUT_UPGRADE_LAYOUTS_H
