// Prints a rewritten tree, keeping every comment and each token's origin.

#ifndef HEDDLE_LIB_INPUT_UPGRADE_PRINTER_H
#define HEDDLE_LIB_INPUT_UPGRADE_PRINTER_H

#include "Tree.h"
#include "Upgrade.h"

namespace heddle::input {

/// The `source` of every token in `root` must be a part of `original`.
UpgradedText print(const Group &root, llvm::StringRef original);

} // namespace heddle::input

#endif // HEDDLE_LIB_INPUT_UPGRADE_PRINTER_H
