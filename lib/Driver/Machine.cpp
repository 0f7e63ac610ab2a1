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

/// Turns off those of `features` that `cpu` lacks.
static Error limitTo(StringRef cpu, StringMap<bool> &features) {
  std::unique_ptr<MCSubtargetInfo> info(
      getTarget().createMCSubtargetInfo(getTriple(), "", ""));
  if (!info->isCPUStringValid(cpu))
    return createStringError("HEDDLE_CPU is '" + cpu +
                             "', which is not a CPU that LLVM knows");
  info->setDefaultFeatures(cpu, cpu, "");
  for (const SubtargetFeatureKV &feature : info->getAllProcessorFeatures())
    if (!info->hasFeature(feature.Value) && features.contains(feature.Key))
      features[feature.Key] = false;
  return Error::success();
}

Expected<Machine> Machine::detect() {
  Machine machine{.cpu = sys::getHostCPUName().str(),
                  .features = {},
                  .instructions = "sse2"};
  StringMap<bool> features = sys::getHostCPUFeatures();
  if (const char *limit = std::getenv("HEDDLE_CPU"); limit && *limit) {
    if (Error error = limitTo(limit, features))
      return error;
    machine.cpu = limit;
  }

  SmallVector<std::string> flags;
  for (const auto &feature : features)
    flags.push_back((feature.second ? "+" : "-") + feature.first().str());
  llvm::sort(flags);
  machine.features = join(flags, ",");
  if (getTriple().isAArch64())
    machine.instructions = "advsimd";
  else if (features.lookup("avx512f"))
    machine.instructions = "avx512f";
  else if (features.lookup("avx2") && features.lookup("fma"))
    machine.instructions = "avx2";
  return machine;
}

std::unique_ptr<TargetMachine>
Machine::createTargetMachine(CodeGenOptLevel level) const {
  TargetOptions options;
  // Code that LLVM proves faulty then stops, and does not run on into the next.
  options.TrapUnreachable = true;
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
