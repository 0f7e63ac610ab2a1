// Reads and prints arrays as text.

#ifndef HEDDLE_DRIVER_LITERALS_H
#define HEDDLE_DRIVER_LITERALS_H

#include "Npy.h"

namespace heddle {

/// The value that `text`, in one of the forms of --arg, gives for a `type`.
llvm::Expected<Array> makeValue(llvm::StringRef text,
                                const abi::Parameter &type, uint64_t seed);

/// As nested lists, with the fewest digits that tell each float apart.
void printArray(const Array &array, llvm::raw_ostream &out);

} // namespace heddle

#endif // HEDDLE_DRIVER_LITERALS_H
