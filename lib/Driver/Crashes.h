// Outlives a crash of MLIR's own code.

#ifndef HEDDLE_DRIVER_CRASHES_H
#define HEDDLE_DRIVER_CRASHES_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/SourceMgr.h"

namespace heddle {

/// Returns false if `work` crashes. What it held is then leaked.
bool survives(llvm::function_ref<void()> work);

/// Whether to read the bytecode would crash or hang. Its reader can damage the
/// heap, so another process tries.
bool isUnreadableBytecode(llvm::function_ref<void()> read, size_t bytes);

/// The "FILE:LINE:COL" of the first line up to which `text` makes `parse`
/// crash.
std::string findCrashingLine(const llvm::MemoryBuffer &text,
                             llvm::function_ref<void(llvm::SourceMgr &)> parse);

} // namespace heddle

#endif // HEDDLE_DRIVER_CRASHES_H
