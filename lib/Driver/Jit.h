// Compiles LLVM IR into this process.

#ifndef HEDDLE_DRIVER_JIT_H
#define HEDDLE_DRIVER_JIT_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <functional>

namespace llvm {
class Module;
} // namespace llvm

namespace heddle {

/// Optimises `module` for this machine, and returns the address of `start`, the
/// only symbol that is kept. The code lasts as long as the process.
llvm::Expected<void *>
compileInProcess(llvm::Module &module, llvm::StringRef start, unsigned optLevel,
                 std::function<void *(llvm::StringRef)> findSymbol);

} // namespace heddle

#endif // HEDDLE_DRIVER_JIT_H
