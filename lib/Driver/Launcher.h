// Writes the functions that a built file is entered by.

#ifndef HEDDLE_DRIVER_LAUNCHER_H
#define HEDDLE_DRIVER_LAUNCHER_H

#include "CInterface.h"
#include "Variants.h"

namespace heddle {

struct Launcher {
  std::string object;
  /// What it defines for others.
  std::vector<std::string> symbols;
};

/// An executable gets a `main`, and a library the `functions`.
llvm::Expected<Launcher> compileLauncher(llvm::ArrayRef<Variant> variants,
                                         llvm::ArrayRef<CFunction> functions,
                                         const BuildOptions &options);

} // namespace heddle

#endif // HEDDLE_DRIVER_LAUNCHER_H
