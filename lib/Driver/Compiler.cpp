// Compiles a program's text to object files.

#include "Compiler.h"
#include "Cache.h"
#include "CodeGen.h"
#include "Crashes.h"
#include "Diagnostics.h"
#include "Jit.h"
#include "Libraries.h"
#include "Partition.h"
#include "Profile.h"
#include "Script.h"
#include "Tables.h"
#include "heddle/Runtime/Abi.h"
#include "heddle/Support/CodeBuilder.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Support/thread.h"

#include <semaphore>

using namespace mlir;
using namespace heddle;

void heddle::runOnLargeStack(function_ref<void()> work) {
  // Compilers recurse over nested regions and long chains of values.
  constexpr unsigned kStackBytes = 256U << 20;
  llvm::thread(std::optional(kStackBytes), work).join();
}

Compiler::Compiler(llvm::SourceMgr &sources) : sources(sources) {
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  printDiagnostics(context, sources);
}

std::optional<Program> Compiler::parse() {
  const llvm::MemoryBuffer &input =
      *sources.getMemoryBuffer(sources.getMainFileID());
  auto tryParsing = [&](llvm::SourceMgr &text) {
    MLIRContext quiet(context.getDialectRegistry(),
                      MLIRContext::Threading::DISABLED);
    quiet.getDiagEngine().registerHandler([](Diagnostic &) {});
    parseProgram(text, quiet);
  };
  if (isBytecode(input) && isUnreadableBytecode([&] { tryParsing(sources); },
                                                input.getBufferSize())) {
    (void)reportError("cannot read '" + input.getBufferIdentifier() +
                      "': its bytecode is damaged");
    return std::nullopt;
  }
  // Some of upstream's parsers and verifiers crash on what they should refuse.
  std::optional<Program> program;
  if (!survives([&] { program = parseProgram(sources, context); }))
    printMessage(sources, findCrashingLine(input, tryParsing), "error",
                 "MLIR cannot read the op that ends here: it is malformed");
  return program;
}

std::optional<Program> Compiler::parseAndTransform() {
  std::optional<Program> program = parse();
  return program && succeeded(applyScript(*program->module))
             ? std::move(program)
             : std::nullopt;
}

/// Only what the entry reaches must be supported, or defined anywhere.
static LogicalResult dropUnreached(ModuleOp module) {
  PassManager pm(module.getContext());
  pm.addPass(createSymbolDCEPass());
  return pm.run(module);
}

/// The layout goes, since the host and the runtime keep 64-bit indices.
PipelineOptions heddle::takeDataLayout(ModuleOp module,
                                       PipelineOptions options) {
  bool isNarrow = false;
  module.walk([&](DataLayoutOpInterface scope) {
    if (!scope.getDataLayoutSpec())
      return;
    isNarrow |= DataLayout(scope).getTypeSizeInBits(
                    IndexType::get(module.getContext())) <= 32;
    scope->removeAttr(DLTIDialect::kDataLayoutAttrName);
  });
  if (isNarrow && options.indexWidth == IndexWidth::Auto)
    options.indexWidth = IndexWidth::Narrow;
  return options;
}

LogicalResult Compiler::lower(ModuleOp module, PipelineOptions options,
                              Profile *profile) {
  PassManager pm(&context);
  // To verify after every pass would take as long as the passes.
  pm.enableVerifier(false);
  buildPipeline(pm, takeDataLayout(module, options));
  if (profile)
    profile->watch(pm);
  return failure(failed(pm.run(module)) || failed(verify(module)));
}

/// The host and each kernel compile side by side.
static std::optional<std::vector<std::string>>
generateObjects(LoweredProgram &program, const Machine &machine,
                llvm::CodeGenOptLevel level, Profile *profile) {
  ModuleOp host = *program.module;
  auto kernels = extractKernels(host);
  std::vector<std::string> objects(kernels.size() + 1);
  int64_t workers = heddleWorkerCount();
  llvm::DefaultThreadPool pool(llvm::hardware_concurrency(workers));
  // Translated modules are large, so only a few wait for a worker.
  std::counting_semaphore<> room(2 * workers);
  for (auto [index, object] : llvm::enumerate(objects)) {
    ModuleOp part = index == 0 ? host : *kernels[index - 1];
    Operation *kernel = index == 0 ? nullptr : &part.front();
    room.acquire();
    auto context = std::make_shared<llvm::LLVMContext>();
    context->setDiscardValueNames(true);
    // The context owns the module.
    llvm::Module *module = translateModuleToLLVMIR(part, *context).release();
    if (!module) {
      pool.wait();
      return std::nullopt;
    }
    if (!kernel)
      addFunctionTable(*module, program.interface, kTableSymbol);
    pool.async([=, &machine, &room, result = &object]() mutable {
      int64_t start = Profile::now();
      *result = generateCode(*module, machine, level);
      if (profile)
        profile->addCompileStep("LLVM", start, kernel);
      context.reset();
      room.release();
    });
  }
  pool.wait();
  return objects;
}

std::optional<LoweredProgram> Compiler::lowerProgram(const RunOptions &options,
                                                     Libraries &libraries,
                                                     Profile *profile) {
  int64_t start = Profile::now();
  std::optional<Program> program = parseAndTransform();
  if (!program)
    return std::nullopt;
  if (profile)
    profile->addCompileStep("parse", start);

  ModuleOp module = *program->module;
  const Selection &selection = options.selection;
  std::optional<Interface> interface = addWrappers(
      module,
      sources.getMemoryBuffer(sources.getMainFileID())->getBufferIdentifier(),
      selection);
  bool mayLinkLater = selection.isBuilt && selection.kind == Selection::All;
  if (!interface || failed(dropUnreached(module)) ||
      failed(libraries.bindDeclarations(module, mayLinkLater)))
    return std::nullopt;

  // A GPU takes long to start, and would have nothing to do.
  if (!options.target && options.pipeline.isCautious &&
      !options.pipeline.offload &&
      !findOp(module, llvm::IsaPred<gpu::LaunchOp, gpu::LaunchFuncOp>))
    return std::nullopt;
  if (failed(lower(module, options.pipeline, profile)))
    return std::nullopt;
  hideDefinitions(module);
  return LoweredProgram{std::move(program->module), std::move(*interface)};
}

std::optional<std::vector<std::string>>
heddle::loadOrCompile(llvm::SourceMgr &sources, const RunOptions &options,
                      const Machine &machine, Libraries &libraries,
                      Profile *profile) {
  const llvm::MemoryBuffer &input =
      *sources.getMemoryBuffer(sources.getMainFileID());
  const Selection &selection = options.selection;
  // The file's name is in the messages that the code can print.
  CacheEntry cached({input.getBuffer(), input.getBufferIdentifier(),
                     selection.entry, selection.entryResult,
                     llvm::formatv("{} {}", std::to_underlying(selection.kind),
                                   llvm::iterator_range(selection.block))
                         .str(),
                     options.pipeline.getKey(), machine.cpu, machine.features,
                     libraries.getIdentity()});
  // These tell of the compilation.
  if (!profile && options.pipeline.printAfter.empty())
    if (auto objects = cached.load())
      return objects;

  Compiler compiler(sources);
  std::optional<LoweredProgram> program =
      compiler.lowerProgram(options, libraries, profile);
  auto objects = program ? generateObjects(*program, machine,
                                           options.pipeline.optLevel, profile)
                         : std::nullopt;
  if (objects)
    cached.store(*objects);
  return objects;
}

llvm::Expected<LinkedProgram> heddle::link(ArrayRef<std::string> objects,
                                           Libraries &libraries) {
  llvm::Expected<LinkedCode> code =
      linkInProcess(objects, kTableSymbol,
                    [&](StringRef name) { return libraries.find(name); });
  if (!code)
    return code.takeError();
  return LinkedProgram{static_cast<const abi::Functions *>(code->start),
                       std::move(code->unload)};
}
