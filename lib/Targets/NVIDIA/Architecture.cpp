// What NVIDIA's architectures can do.

#include "heddle/Targets/NVIDIA/Architecture.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"

#include <set>

using namespace llvm;
using namespace heddle;

static constexpr int kOldest = 75;

static Triple getTriple() { return Triple("nvptx64-nvidia-cuda"); }

static const Target &getTarget() {
  static const Target *target = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    std::string ignored;
    return TargetRegistry::lookupTarget(getTriple(), ignored);
  }();
  return *target;
}

/// Those that LLVM knows, by number.
static std::set<std::pair<int, std::string>> listArchitectures() {
  std::unique_ptr<MCSubtargetInfo> info(
      getTarget().createMCSubtargetInfo(getTriple(), "", ""));
  std::set<std::pair<int, std::string>> all;
  for (const SubtargetSubTypeKV &processor :
       info->getAllProcessorDescriptions()) {
    StringRef name = processor.Key;
    int number = 0;
    if (name.consume_front("sm_") && !name.consumeInteger(10, number) &&
        number >= kOldest)
      all.emplace(number, processor.Key);
  }
  return all;
}

Architecture::Architecture(StringRef name) : name(name) {
  name.consume_front("sm_");
  name.consumeInteger(10, number);
  isSpecific = !name.empty();
}

Expected<Architecture> Architecture::parse(StringRef name) {
  auto all = listArchitectures();
  if (is_contained(make_second_range(all), name))
    return Architecture(name);
  return createStringError("unknown architecture '" + name +
                           "'; expected one of " +
                           join(make_second_range(all), ", "));
}

Expected<Architecture> Architecture::forCapability(int capability) {
  auto all = listArchitectures();
  // This form has more instructions, and suits the one GPU alone.
  if (std::string name = "sm_" + std::to_string(capability) + "a";
      all.contains({capability, name}))
    return Architecture(name);
  for (const auto &[number, name] : reverse(all))
    if (number <= capability && isDigit(name.back()))
      return Architecture(name);
  return createStringError("the GPU is an sm_" + Twine(capability) +
                           ", and Heddle needs sm_" + Twine(kOldest) +
                           " or later");
}

int64_t Architecture::getMaxSharedBytes() const {
  constexpr int64_t kKibibyte = 1024;
  if (number < 80)
    return 64 * kKibibyte;
  if (number == 80 || number == 87)
    return 163 * kKibibyte;
  return (number >= 90 && number < 120 ? 227 : 99) * kKibibyte;
}

std::unique_ptr<TargetMachine>
Architecture::createTargetMachine(CodeGenOptLevel level) const {
  // LLVM picks the oldest PTX that has the architecture, which the most drivers
  // take. A dynamic alloca needs 7.3, and TMA 8.0.
  StringRef features = number < 87 ? "+ptx73" : number == 90 ? "+ptx80" : "";
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  return std::unique_ptr<TargetMachine>(getTarget().createTargetMachine(
      getTriple(), name, features, options, std::nullopt, std::nullopt, level));
}
