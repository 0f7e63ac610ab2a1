// How C calls the functions of a built library.

#ifndef HEDDLE_DRIVER_CINTERFACE_H
#define HEDDLE_DRIVER_CINTERFACE_H

#include "Interface.h"

namespace heddle {

/// A function of the header.
struct CFunction {
  /// A memref whose type says all the rest may be one pointer.
  bool isBare(size_t position) const;

  const Callable &callable;
  /// Its place in abi::Functions.
  size_t index;
  std::string name;
  bool usesBarePointers;
};

std::vector<CFunction> getCFunctions(const Interface &interface,
                                     bool usesBarePointers);

/// What each header starts with.
inline constexpr llvm::StringLiteral kHeaderStart = "/* Made by heddle build.";

std::string printHeader(llvm::ArrayRef<CFunction> functions);

} // namespace heddle

#endif // HEDDLE_DRIVER_CINTERFACE_H
