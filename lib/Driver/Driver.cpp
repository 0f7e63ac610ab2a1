// Reads, compiles and runs a program.

#include "heddle/Driver/Driver.h"
#include "Diagnostics.h"
#include "EntryPoint.h"
#include "Jit.h"
#include "Libraries.h"
#include "heddle/Input/Reader.h"
#include "heddle/Runtime/Abi.h"
#include "heddle/Support/CodeBuilder.h"

#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/IR/Module.h"

using namespace mlir;
using namespace heddle;

namespace {
/// What a command needs in order to read a program and to speak of it.
struct Session {
  Session() {
    DialectRegistry registry;
    registerDialects(registry);
    context.appendDialectRegistry(registry);
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  llvm::SourceMgr sources;
  DiagnosticPrinter diagnostics{context, sources};
};
} // namespace

/// Only what the entry reaches must be supported, or defined anywhere.
static LogicalResult dropUnreached(ModuleOp module) {
  PassManager pm(module.getContext());
  pm.addPass(createSymbolDCEPass());
  return pm.run(module);
}

static LogicalResult lower(ModuleOp module, Engine engine) {
  PassManager pm(module.getContext());
  buildCpuPipeline(pm, engine);
  return pm.run(module);
}

static FailureOr<void *> compile(ModuleOp module, const RunOptions &options,
                                 Libraries &libraries) {
  if (failed(dropUnreached(module)) ||
      failed(libraries.bindDeclarations(module)) ||
      failed(lower(module, options.engine)))
    return failure();
  llvm::LLVMContext llvmContext;
  std::unique_ptr<llvm::Module> translated =
      translateModuleToLLVMIR(module, llvmContext);
  if (!translated)
    return failure();
  llvm::Expected<void *> start =
      compileInProcess(*translated, kStartSymbol, options.optLevel,
                       [&](StringRef name) { return libraries.find(name); });
  if (!start)
    return emitError(UnknownLoc::get(module.getContext()))
           << llvm::toString(start.takeError());
  return *start;
}

static void execute(void *start, Location entry, Libraries &libraries,
                    const DiagnosticPrinter &diagnostics) {
  static const DiagnosticPrinter *printer;
  printer = &diagnostics;
  auto body = [&] {
    reinterpret_cast<void (*)(void *)>(start)(nullptr);
    libraries.finish();
  };
  heddleRunMain([](void *run) { (*static_cast<decltype(body) *>(run))(); },
                &body, formatLocation(entry).c_str(),
                [](const char *where) { printer->showSource(where); });
}

LogicalResult heddle::runProgram(StringRef path, const RunOptions &options) {
  Session session;
  std::optional<Program> program =
      readProgram(path, session.sources, session.context);
  if (!program)
    return failure();
  FailureOr<Location> entry = addStartFunction(
      *program->module, path, options.entry, options.entryResult);
  Libraries libraries;
  if (failed(entry) ||
      failed(libraries.load(options.sharedLibraries, session.context)))
    return failure();
  FailureOr<void *> start = compile(*program->module, options, libraries);
  if (failed(start))
    return failure();
  execute(*start, *entry, libraries, session.diagnostics);
  return success();
}

LogicalResult heddle::upgradeProgram(StringRef path) {
  Session session;
  std::optional<Program> program =
      readProgram(path, session.sources, session.context);
  if (!program)
    return failure();
  if (program->text.empty())
    program->module->print(llvm::outs());
  else
    llvm::outs() << program->text;
  return success();
}
