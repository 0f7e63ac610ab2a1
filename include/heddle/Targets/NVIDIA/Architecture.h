// What NVIDIA's architectures can do.

#ifndef HEDDLE_TARGETS_NVIDIA_ARCHITECTURE_H
#define HEDDLE_TARGETS_NVIDIA_ARCHITECTURE_H

#include "llvm/Support/CodeGen.h"
#include "llvm/Support/Error.h"

#include <string>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace heddle {

class Architecture {
public:
  /// `name`, such as "sm_90a", is one that `parse` takes.
  explicit Architecture(llvm::StringRef name);

  static llvm::Expected<Architecture> parse(llvm::StringRef name);
  /// The best whose PTX runs on a GPU of that compute capability.
  static llvm::Expected<Architecture> forCapability(int capability);

  bool hasRedux() const { return number >= 80; }
  bool hasFloatRedux() const {
    return number / 10 == 10 && number != 101 && isSpecific;
  }
  bool hasClusters() const { return number >= 90; }
  /// For one block.
  int64_t getMaxSharedBytes() const;

  std::unique_ptr<llvm::TargetMachine>
  createTargetMachine(llvm::CodeGenOptLevel level) const;

  std::string name;
  int number = 0;

private:
  /// It has instructions that later architectures may lack.
  bool isSpecific = false;
};

} // namespace heddle

#endif // HEDDLE_TARGETS_NVIDIA_ARCHITECTURE_H
