// Links a program with the runtime, into a file that needs nothing of Heddle.

#ifndef HEDDLE_DRIVER_STANDALONE_H
#define HEDDLE_DRIVER_STANDALONE_H

#include "heddle/Driver/Driver.h"

#include "llvm/Support/MemoryBuffer.h"

namespace heddle {

/// Writes an executable, or a library and its header. Prints its own errors.
llvm::LogicalResult buildStandalone(const llvm::MemoryBuffer &input,
                                    const BuildOptions &options);

} // namespace heddle

#endif // HEDDLE_DRIVER_STANDALONE_H
