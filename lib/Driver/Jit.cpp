// Compiles LLVM IR into this process.

#include "Jit.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/TargetSelect.h"

using namespace llvm;
using namespace llvm::orc;

namespace {
class SymbolFinder : public DefinitionGenerator {
public:
  explicit SymbolFinder(std::function<void *(StringRef)> find)
      : find(std::move(find)) {}

  Error tryToGenerate(LookupState &, LookupKind, JITDylib &dylib,
                      JITDylibLookupFlags,
                      const SymbolLookupSet &wanted) override {
    SymbolMap found;
    for (const auto &[name, flags] : wanted)
      if (void *address = find(*name))
        found[name] = {ExecutorAddr::fromPtr(address),
                       JITSymbolFlags::Exported};
    return found.empty() ? Error::success()
                         : dylib.define(absoluteSymbols(std::move(found)));
  }

private:
  std::function<void *(StringRef)> find;
};
} // namespace

static void prepare(Module &module, TargetMachine &machine, StringRef start) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  for (GlobalValue &value : module.global_values())
    if (!value.isDeclaration() && value.getName() != start &&
        !value.hasAppendingLinkage())
      value.setLinkage(GlobalValue::InternalLinkage);
  // A large frame must not step over a stack's guard page.
  for (Function &function : module)
    if (!function.isDeclaration())
      function.addFnAttr("probe-stack", "inline-asm");
}

static void optimize(Module &module, TargetMachine &machine, unsigned level) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager calls;
  ModuleAnalysisManager modules;
  PipelineTuningOptions tuning;
  tuning.SLPVectorization = level > 1;
  PassBuilder builder(&machine, tuning);
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(calls);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, calls, modules);
  const std::array levels = {OptimizationLevel::O0, OptimizationLevel::O1,
                             OptimizationLevel::O2, OptimizationLevel::O3};
  builder.buildPerModuleDefaultPipeline(levels[level]).run(module, modules);
}

Expected<void *>
heddle::compileInProcess(Module &module, StringRef start, unsigned optLevel,
                         std::function<void *(StringRef)> findSymbol) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  Expected<JITTargetMachineBuilder> host =
      JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  host->setCodeGenOptLevel(static_cast<CodeGenOptLevel>(optLevel));
  host->setRelocationModel(Reloc::PIC_);
  host->setCodeModel(CodeModel::Small);
  // Code that LLVM proves faulty then stops, and does not run on into the next.
  host->getOptions().TrapUnreachable = true;
  Expected<std::unique_ptr<TargetMachine>> machine =
      host->createTargetMachine();
  if (!machine)
    return machine.takeError();

  prepare(module, **machine, start);
  optimize(module, **machine, optLevel);
  auto object = SimpleCompiler(**machine)(module);
  if (!object)
    return object.takeError();

  Expected<std::unique_ptr<LLJIT>> jit =
      LLJITBuilder()
          .setJITTargetMachineBuilder(*host)
          .setLinkProcessSymbolsByDefault(false)
          .setPlatformSetUp(setUpInactivePlatform)
          .create();
  if (!jit)
    return jit.takeError();
  // The session's report names the cause, where a lookup's names the victim.
  std::string cause;
  (*jit)->getExecutionSession().setErrorReporter(
      [&](Error error) { cause = toString(std::move(error)); });
  (*jit)->getMainJITDylib().addGenerator(
      std::make_unique<SymbolFinder>(std::move(findSymbol)));
  if (Error error = (*jit)->addObjectFile(std::move(*object)))
    return error;
  Expected<ExecutorAddr> address = (*jit)->lookup(start);
  if (!address)
    return joinErrors(createStringError(cause), address.takeError());
  BuryPointer(std::move(*jit));
  return address->toPtr<void *>();
}
