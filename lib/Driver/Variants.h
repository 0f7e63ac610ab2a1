// Compiles a whole program once for each kind of device that a file is to
// serve.

#ifndef HEDDLE_DRIVER_VARIANTS_H
#define HEDDLE_DRIVER_VARIANTS_H

#include "Interface.h"

#include "llvm/Support/MemoryBuffer.h"

namespace heddle {

struct Variant {
  Backend backend;
  /// Once it is compiled, as in abi::Variant.
  std::string arch;
  /// The symbol of its abi::Functions.
  std::string table = {};
  std::string object = {};
  /// The functions of SLEEF's that it calls, and the user's libraries.
  std::vector<std::string> imports = {}, libraries = {};
  Interface interface = {};
};

/// Returns them with the best first. Prints its own errors.
std::optional<std::vector<Variant>>
compileVariants(const llvm::MemoryBuffer &input, const BuildOptions &options);

} // namespace heddle

#endif // HEDDLE_DRIVER_VARIANTS_H
