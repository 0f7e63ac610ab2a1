// Turns LLVM IR into an object file.

#ifndef HEDDLE_DRIVER_CODEGEN_H
#define HEDDLE_DRIVER_CODEGEN_H

#include "heddle/Driver/Machine.h"

namespace llvm {
class Module;
} // namespace llvm

namespace heddle {

/// Optimises `module`, and returns the bytes of its object file.
std::string generateCode(llvm::Module &module, const Machine &machine,
                         llvm::CodeGenOptLevel level);

} // namespace heddle

#endif // HEDDLE_DRIVER_CODEGEN_H
