// Writes the structs of CallAbi.h into LLVM IR.

#ifndef HEDDLE_DRIVER_TABLES_H
#define HEDDLE_DRIVER_TABLES_H

#include "Interface.h"

#include "llvm/IR/Module.h"

namespace heddle {

/// Builds constants whose fields are all 64 bits wide.
class TableBuilder {
public:
  explicit TableBuilder(llvm::Module &module) : module(module) {}

  llvm::Constant *number(int64_t value) const;
  /// The address of `text`, with a zero after it.
  llvm::Constant *string(llvm::StringRef text) const;
  /// The address of consecutive fields.
  llvm::GlobalVariable *words(llvm::ArrayRef<llvm::Constant *> fields) const;
  /// The address of a variable that another object defines.
  llvm::Constant *external(llvm::StringRef name) const;

private:
  llvm::GlobalVariable *define(llvm::Constant *value) const;

  llvm::Module &module;
};

/// Defines `name` as the abi::Functions of the module's wrappers.
void addFunctionTable(llvm::Module &module, const Interface &interface,
                      llvm::StringRef name);

/// Makes the module call each of SLEEF's functions through a pointer, which has
/// the function's name. Returns those names.
std::vector<std::string> importSleef(llvm::Module &module);

} // namespace heddle

#endif // HEDDLE_DRIVER_TABLES_H
