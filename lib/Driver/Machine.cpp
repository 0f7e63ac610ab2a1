// The CPU that code is generated for.

#include "heddle/Driver/Machine.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;
using namespace heddle;

static Triple getTriple() { return Triple(sys::getProcessTriple()); }

static const Target &getTarget() {
  static const Target *target = [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    InitializeNativeTargetAsmParser();
    std::string ignored;
    return TargetRegistry::lookupTarget(getTriple(), ignored);
  }();
  return *target;
}

/// Null if LLVM does not know `cpu`.
static std::unique_ptr<MCSubtargetInfo> describe(StringRef cpu) {
  std::unique_ptr<MCSubtargetInfo> info(
      getTarget().createMCSubtargetInfo(getTriple(), "", ""));
  if (!info->isCPUStringValid(cpu))
    return nullptr;
  info->setDefaultFeatures(cpu, cpu, "");
  return info;
}

static std::string getInstructions(function_ref<bool(StringRef)> has) {
  if (getTriple().isAArch64())
    return "advsimd";
  if (has("avx512f"))
    return "avx512f";
  return has("avx2") && has("fma") ? "avx2" : "sse2";
}

Expected<Machine> Machine::detect() {
  StringRef cpu = sys::getHostCPUName();
  StringMap<bool> features = sys::getHostCPUFeatures();
  if (const char *limit = std::getenv("HEDDLE_CPU"); limit && *limit) {
    std::unique_ptr<MCSubtargetInfo> info = describe(cpu = limit);
    if (!info)
      return createStringError("HEDDLE_CPU is '" + cpu +
                               "', which is not a CPU that LLVM knows");
    for (const SubtargetFeatureKV &feature : info->getAllProcessorFeatures())
      if (!info->hasFeature(feature.Value) && features.contains(feature.Key))
        features[feature.Key] = false;
  }

  SmallVector<std::string> flags;
  for (const auto &feature : features)
    flags.push_back((feature.second ? "+" : "-") + feature.first().str());
  llvm::sort(flags);
  return Machine{
      cpu.str(), join(flags, ","),
      getInstructions([&](StringRef name) { return features.lookup(name); })};
}

Expected<Machine> Machine::get(StringRef cpu) {
  if (cpu == "native")
    return detect();
  std::unique_ptr<MCSubtargetInfo> info = describe(cpu);
  if (!info || (getTriple().isX86() && !info->checkFeatures("+64bit")))
    return createStringError("unknown architecture '" + cpu +
                             "'; expected native, " + join(getLevels(), ", ") +
                             ", or LLVM's name for a CPU or a GPU");
  return Machine{cpu.str(), "", getInstructions([&](StringRef name) {
                   return info->checkFeatures(("+" + name).str());
                 })};
}

std::vector<std::string> Machine::getLevels() {
  if (getTriple().isX86())
    return {"x86-64-v4", "x86-64-v3", "x86-64"};
  return {"generic"};
}

std::unique_ptr<TargetMachine>
Machine::createTargetMachine(CodeGenOptLevel level) const {
  TargetOptions options;
  // Code that LLVM proves faulty then stops, and does not run on into the next.
  options.TrapUnreachable = true;
  // So that a linker can merge the constants that variants have in common.
  options.DataSections = true;
  return std::unique_ptr<TargetMachine>(
      getTarget().createTargetMachine(getTriple(), cpu, features, options,
                                      Reloc::PIC_, CodeModel::Small, level));
}

Error Machine::verifyDataLayout(StringRef layout) const {
  if (layout.empty())
    return Error::success();
  Expected<DataLayout> given = DataLayout::parse(layout);
  if (!given)
    return createStringError("--data-layout is malformed: " +
                             toString(given.takeError()));
  DataLayout own =
      createTargetMachine(CodeGenOptLevel::None)->createDataLayout();
  auto refuse = [&](const Twine &what) {
    return createStringError("--data-layout differs in " + what +
                             " from this machine's, " +
                             own.getStringRepresentation());
  };
  if (given->isBigEndian() != own.isBigEndian())
    return refuse("byte order");
  LLVMContext context;
  SmallVector<Type *> types = {
      PointerType::get(context, 0), Type::getHalfTy(context),
      Type::getFloatTy(context), Type::getDoubleTy(context)};
  for (unsigned bits : {8, 16, 32, 64})
    types.push_back(Type::getIntNTy(context, bits));
  for (Type *type : types)
    if (given->getTypeAllocSize(type) != own.getTypeAllocSize(type) ||
        given->getABITypeAlign(type) != own.getABITypeAlign(type))
      return refuse("the size or alignment of " + to_string(*type));
  return Error::success();
}
