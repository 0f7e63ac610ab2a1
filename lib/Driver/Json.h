// Puts users' text into JSON.

#ifndef HEDDLE_DRIVER_JSON_H
#define HEDDLE_DRIVER_JSON_H

#include "llvm/Support/JSON.h"

namespace heddle {

/// A file's name or a kernel's may be any bytes.
inline llvm::json::Value asText(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

} // namespace heddle

#endif // HEDDLE_DRIVER_JSON_H
