// Links object files into this process.

#ifndef HEDDLE_DRIVER_JIT_H
#define HEDDLE_DRIVER_JIT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <functional>

namespace heddle {

/// Returns the address of `start`. The code lasts as long as the process.
llvm::Expected<void *>
linkInProcess(llvm::ArrayRef<std::string> objects, llvm::StringRef start,
              std::function<void *(llvm::StringRef)> findSymbol);

} // namespace heddle

#endif // HEDDLE_DRIVER_JIT_H
