// What AMD's architectures can do.

#include "heddle/Targets/AMD/Architecture.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace heddle;

Error AmdArchitecture::verify(StringRef name) {
  static constexpr StringRef kNames[] = {"gfx90a",  "gfx942",  "gfx1100",
                                         "gfx1101", "gfx1102", "gfx1103"};
  if (is_contained(kNames, name))
    return Error::success();
  return createStringError("unknown architecture '" + name +
                           "'; expected one of " +
                           join(ArrayRef(kNames), ", "));
}

std::unique_ptr<TargetMachine>
AmdArchitecture::createTargetMachine(CodeGenOptLevel level) const {
  Triple triple("amdgcn-amd-amdhsa");
  static const Target *target = [&] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    // ROCm's libraries have inline assembly.
    LLVMInitializeAMDGPUAsmParser();
    std::string ignored;
    return TargetRegistry::lookupTarget(triple, ignored);
  }();
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, name, "+wavefrontsize" + std::to_string(getWaveSize()), options,
      Reloc::PIC_, std::nullopt, level));
}
