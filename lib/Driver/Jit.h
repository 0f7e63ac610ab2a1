// Links object files into this process.

#ifndef HEDDLE_DRIVER_JIT_H
#define HEDDLE_DRIVER_JIT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <functional>

namespace heddle {

struct LinkedCode {
  void *start;
  /// Frees the code, which otherwise lasts as long as the process.
  std::function<void()> unload;
};

/// `start` is the symbol to look up.
llvm::Expected<LinkedCode>
linkInProcess(llvm::ArrayRef<std::string> objects, llvm::StringRef start,
              std::function<void *(llvm::StringRef)> findSymbol);

} // namespace heddle

#endif // HEDDLE_DRIVER_JIT_H
