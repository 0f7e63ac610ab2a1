// Links ELF files with lld, as a library.

#ifndef HEDDLE_SUPPORT_LINKER_H
#define HEDDLE_SUPPORT_LINKER_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace heddle {

/// Links `objects`, which are files' contents, with what `flags` name after
/// them. Returns the contents of the result.
llvm::Expected<std::string> linkElf(llvm::ArrayRef<std::string> objects,
                                    llvm::ArrayRef<std::string> flags);

} // namespace heddle

#endif // HEDDLE_SUPPORT_LINKER_H
