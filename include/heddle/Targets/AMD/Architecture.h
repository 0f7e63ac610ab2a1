// What AMD's architectures can do.

#ifndef HEDDLE_TARGETS_AMD_ARCHITECTURE_H
#define HEDDLE_TARGETS_AMD_ARCHITECTURE_H

#include "llvm/Support/CodeGen.h"
#include "llvm/Support/Error.h"

#include <string>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace heddle {

struct AmdArchitecture {
  static constexpr int64_t kMaxSharedBytes = 64 << 10;

  static llvm::Error verify(llvm::StringRef name);

  /// CDNA has waves of 64 and MFMA; RDNA has waves of 32 and WMMA.
  bool isCdna() const { return name.starts_with("gfx9"); }
  int64_t getWaveSize() const { return isCdna() ? 64 : 32; }

  std::unique_ptr<llvm::TargetMachine>
  createTargetMachine(llvm::CodeGenOptLevel level) const;

  /// Such as "gfx942", which `verify` takes.
  std::string name;
};

} // namespace heddle

#endif // HEDDLE_TARGETS_AMD_ARCHITECTURE_H
