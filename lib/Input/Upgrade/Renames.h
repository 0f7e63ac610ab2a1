// Ops whose names have changed.

#ifndef HEDDLE_LIB_INPUT_UPGRADE_RENAMES_H
#define HEDDLE_LIB_INPUT_UPGRADE_RENAMES_H

#include "llvm/ADT/StringRef.h"

namespace heddle::input {

/// Today's name for an op, which is `name` itself unless that is an old one.
llvm::StringRef getModernName(llvm::StringRef name);

/// Whether `name` is an old unprefixed op that is used without results.
bool isOldStatementName(llvm::StringRef name);

} // namespace heddle::input

#endif // HEDDLE_LIB_INPUT_UPGRADE_RENAMES_H
