// The CPU that code is generated for.

#ifndef HEDDLE_DRIVER_MACHINE_H
#define HEDDLE_DRIVER_MACHINE_H

#include "llvm/Support/CodeGen.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace heddle {

struct Machine {
  /// This machine, or the lesser CPU that HEDDLE_CPU names.
  static llvm::Expected<Machine> detect();

  /// By LLVM's name, or "native" for this one.
  static llvm::Expected<Machine> get(llvm::StringRef cpu);
  /// Those that together cover this architecture, with the best first.
  static std::vector<std::string> getLevels();

  std::unique_ptr<llvm::TargetMachine>
  createTargetMachine(llvm::CodeGenOptLevel level) const;

  /// Fails unless `layout` is empty, or puts values where this machine and the
  /// runtime do.
  llvm::Error verifyDataLayout(llvm::StringRef layout) const;

  /// As LLVM spells them.
  std::string cpu, features;
  /// SLEEF's name for the widest vector instructions.
  std::string instructions;
};

} // namespace heddle

#endif // HEDDLE_DRIVER_MACHINE_H
