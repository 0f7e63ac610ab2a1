// Compiles a program's text to object files.

#include "Compiler.h"
#include "Cache.h"
#include "CodeGen.h"
#include "Diagnostics.h"
#include "EntryPoint.h"
#include "Jit.h"
#include "Libraries.h"
#include "Partition.h"
#include "Profile.h"
#include "Script.h"
#include "heddle/Runtime/Abi.h"
#include "heddle/Support/CodeBuilder.h"

#include "mlir/Dialect/DLTI/DLTI.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ThreadPool.h"

#include <semaphore>

using namespace mlir;
using namespace heddle;

Compiler::Compiler(llvm::SourceMgr &sources, bool isQuiet) : sources(sources) {
  DialectRegistry registry;
  registerDialects(registry);
  context.appendDialectRegistry(registry);
  if (isQuiet)
    context.getDiagEngine().registerHandler([](Diagnostic &) {});
  else
    printDiagnostics(context, sources);
}

std::optional<Program> Compiler::parse() {
  return parseProgram(sources, context);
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

/// Whether the program's data layout gives indices 32 bits. The layout goes,
/// since the host and the runtime keep 64.
static bool takeNarrowLayout(ModuleOp module) {
  bool isNarrow = false;
  module.walk([&](DataLayoutOpInterface scope) {
    if (!scope.getDataLayoutSpec())
      return;
    isNarrow |= DataLayout(scope).getTypeSizeInBits(
                    IndexType::get(module.getContext())) <= 32;
    scope->removeAttr(DLTIDialect::kDataLayoutAttrName);
  });
  return isNarrow;
}

LogicalResult Compiler::lower(ModuleOp module, PipelineOptions options,
                              Profile *profile) {
  if (takeNarrowLayout(module) && options.indexWidth == IndexWidth::Auto)
    options.indexWidth = IndexWidth::Narrow;
  PassManager pm(&context);
  // To verify after every pass would take as long as the passes.
  pm.enableVerifier(false);
  buildPipeline(pm, options);
  if (profile)
    profile->watch(pm);
  return failure(failed(pm.run(module)) || failed(verify(module)));
}

/// The host and each kernel compile side by side.
static FailureOr<std::vector<std::string>>
generateObjects(ModuleOp host, const Machine &machine,
                llvm::CodeGenOptLevel level, Profile *profile) {
  auto kernels = extractKernels(host, kStartSymbol);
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
      return failure();
    }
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

std::optional<CompiledProgram> Compiler::compile(const RunOptions &options,
                                                 const Machine &machine,
                                                 Libraries &libraries,
                                                 Profile *profile) {
  int64_t start = Profile::now();
  std::optional<Program> program = parseAndTransform();
  if (!program)
    return std::nullopt;
  if (profile)
    profile->addCompileStep("parse", start);

  ModuleOp module = *program->module;
  FailureOr<Location> entry = addStartFunction(
      module,
      sources.getMemoryBuffer(sources.getMainFileID())->getBufferIdentifier(),
      options.entry, options.entryResult);
  if (failed(entry) || failed(dropUnreached(module)) ||
      failed(libraries.bindDeclarations(module)))
    return std::nullopt;

  // A GPU takes long to start, and would have nothing to do.
  if (options.pipeline.isCautious && !options.pipeline.offload &&
      !findOp(module, llvm::IsaPred<gpu::LaunchOp, gpu::LaunchFuncOp>))
    return std::nullopt;
  if (failed(lower(module, options.pipeline, profile)))
    return std::nullopt;
  auto objects =
      generateObjects(module, machine, options.pipeline.optLevel, profile);
  if (failed(objects))
    return std::nullopt;
  return CompiledProgram{formatLocation(*entry), std::move(*objects)};
}

std::optional<CompiledProgram> heddle::loadOrCompile(llvm::SourceMgr &sources,
                                                     const RunOptions &options,
                                                     const Machine &machine,
                                                     Libraries &libraries,
                                                     Profile *profile) {
  const llvm::MemoryBuffer &input =
      *sources.getMemoryBuffer(sources.getMainFileID());
  // The file's name is in the messages that the code can print.
  CacheEntry cached({input.getBuffer(), input.getBufferIdentifier(),
                     options.entry, options.entryResult,
                     options.pipeline.getKey(), machine.cpu, machine.features,
                     libraries.getIdentity()});
  // A profile tells of the compilation too.
  if (auto contents = profile ? std::nullopt : cached.load()) {
    std::string entry = contents->back();
    contents->pop_back();
    return CompiledProgram{entry, std::move(*contents)};
  }

  std::optional<CompiledProgram> compiled =
      Compiler(sources, /*isQuiet=*/options.pipeline.isCautious)
          .compile(options, machine, libraries, profile);
  if (compiled) {
    std::vector<std::string> contents = compiled->objects;
    contents.push_back(compiled->entry);
    cached.store(contents);
  }
  return compiled;
}

llvm::Expected<EntryFunction> heddle::link(const CompiledProgram &program,
                                           Libraries &libraries) {
  llvm::Expected<void *> start =
      linkInProcess(program.objects, kStartSymbol,
                    [&](StringRef name) { return libraries.find(name); });
  if (!start)
    return start.takeError();
  return reinterpret_cast<EntryFunction>(*start);
}
