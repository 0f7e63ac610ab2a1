// Parses a program as it is written or, failing that, after an upgrade.

#include "heddle/Input/Reader.h"

#include "Nesting.h"
#include "Source.h"
#include "Upgrade/Upgrade.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace heddle::input;
using llvm::SourceMgr;

namespace {

/// The outcome of parsing and verifying one spelling of a program. Diagnostics
/// are held back, because another attempt may yet replace them.
struct Attempt {
  OwningOpRef<ModuleOp> module;
  std::vector<Diagnostic> diagnostics;
};

using LocationMap = llvm::function_ref<Location(Location)>;

} // namespace

static const llvm::MemoryBuffer &getMainBuffer(const SourceMgr &sources) {
  return *sources.getMemoryBuffer(sources.getMainFileID());
}

static Location getLocation(const SourceMgr &sources, size_t offset,
                            MLIRContext &context) {
  const llvm::MemoryBuffer &buffer = getMainBuffer(sources);
  const char *position = buffer.getBufferStart() + offset;
  // Not getLineAndColumn, which takes time in the length of the line.
  const auto &lines = sources.getBufferInfo(sources.getMainFileID());
  unsigned line = lines.getLineNumber(position);
  unsigned column = position - lines.getPointerForLineNumber(line) + 1;
  return FileLineColLoc::get(&context, buffer.getBufferIdentifier(), line,
                             column);
}

static void relocate(ModuleOp module, LocationMap map) {
  module.walk([&](Operation *op) {
    op->setLoc(map(op->getLoc()));
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (BlockArgument argument : block.getArguments())
          argument.setLoc(map(argument.getLoc()));
  });
}

/// Copies `from`, whose arguments may refer to IR that is about to be erased.
static Diagnostic copyDiagnostic(Diagnostic &from, LocationMap map) {
  auto locate = [&](Location loc) { return map ? map(loc) : loc; };
  Diagnostic copy(locate(from.getLocation()), from.getSeverity());
  copy << from.str();
  for (Diagnostic &note : from.getNotes())
    copy.attachNote(locate(note.getLocation())) << note.str();
  return copy;
}

static Attempt parse(const SourceMgr &sources, MLIRContext &context,
                     LocationMap map = nullptr) {
  Attempt attempt;
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    attempt.diagnostics.push_back(copyDiagnostic(diagnostic, map));
  });
  ParserConfig config(&context, /*verifyAfterParse=*/false);
  attempt.module = parseSourceFile<ModuleOp>(sources, config);
  if (attempt.module && map)
    relocate(*attempt.module, map);
  if (attempt.module && (failed(verifyNesting(*attempt.module)) ||
                         failed(verify(*attempt.module))))
    attempt.module = nullptr;
  return attempt;
}

/// Parses `upgraded`, with locations in the main buffer of `sources`.
static Attempt parseUpgraded(const UpgradedText &upgraded,
                             const SourceMgr &sources, MLIRContext &context) {
  // A name of its own tells the parser's locations from a `loc(...)` that the
  // user wrote.
  constexpr llvm::StringLiteral kName = "<upgraded text>";
  SourceMgr scratch;
  unsigned id = scratch.AddNewSourceBuffer(
      llvm::MemoryBuffer::getMemBuffer(upgraded.text, kName), {});

  return parse(scratch, context, [&](Location loc) -> Location {
    auto position = dyn_cast<FileLineColLoc>(loc);
    if (!position || position.getFilename() != kName)
      return loc;
    const char *line = position.getLine() == 0
                           ? nullptr
                           : scratch.getBufferInfo(id).getPointerForLineNumber(
                                 position.getLine());
    if (!line) // The implicit top-level module.
      return FileLineColLoc::get(
          &context, getMainBuffer(sources).getBufferIdentifier(), 0, 0);
    size_t offset = line - upgraded.text.data() + position.getColumn() - 1;
    return getLocation(sources, upgraded.getOriginalOffset(offset), context);
  });
}

static std::string describeRefusal(StringRef file, const Twine &reason) {
  return ("cannot read '" + file + "': " + reason).str();
}

static void refuse(StringRef file, const Twine &reason, MLIRContext &context) {
  emitError(UnknownLoc::get(&context), describeRefusal(file, reason));
}

/// Emits the attempt's diagnostics up to the first error; later ones only echo
/// it.
static void report(Attempt &attempt, StringRef file, MLIRContext &context) {
  for (Diagnostic &diagnostic : attempt.diagnostics) {
    bool isError = diagnostic.getSeverity() == DiagnosticSeverity::Error;
    auto position = diagnostic.getLocation()->findInstanceOf<FileLineColLoc>();
    if (isError && (!position || position.getLine() == 0))
      return refuse(file, diagnostic.str(), context);
    context.getDiagEngine().emit(std::move(diagnostic));
    if (isError)
      return;
  }
  // A few of MLIR's parsers fail silently, such as that of `!gpu.mma_matrix`.
  if (!attempt.module)
    refuse(file, "it has a malformed type or attribute", context);
}

llvm::Error heddle::loadProgram(StringRef path, SourceMgr &sources,
                                unsigned section) {
  StringRef name = path == "-" ? "<stdin>" : path;
  llvm::Expected<std::string> contents = readSource(path);
  return contents ? loadProgram(*contents, name, sources, section)
                  : llvm::createStringError(
                        describeRefusal(name, toString(contents.takeError())));
}

llvm::Error heddle::loadProgram(StringRef contents, StringRef name,
                                SourceMgr &sources, unsigned section) {
  llvm::Expected<Buffer> loaded = cleanSource(contents, name, section);
  if (!loaded)
    return llvm::createStringError(
        describeRefusal(name, toString(loaded.takeError())));
  sources.AddNewSourceBuffer(std::move(*loaded), {});
  return llvm::Error::success();
}

std::optional<heddle::Program> heddle::parseProgram(const SourceMgr &sources,
                                                    MLIRContext &context) {
  const llvm::MemoryBuffer &buffer = getMainBuffer(sources);
  StringRef name = buffer.getBufferIdentifier();
  std::string text = isBytecode(buffer) ? "" : buffer.getBuffer().str();

  if (std::optional<Excess> excess = findExcessiveNesting(text)) {
    emitError(getLocation(sources, excess->offset, context), excess->message);
    return std::nullopt;
  }

  Attempt attempt = parse(sources, context);
  if (!attempt.module) {
    if (std::optional<UpgradedText> upgraded = upgradeText(text)) {
      Attempt second = parseUpgraded(*upgraded, sources, context);
      // In an old program, the first error only says that it is old.
      if (second.module || upgraded->hadOldSyntax) {
        attempt = std::move(second);
        text = std::move(upgraded->text);
      }
    }
  }

  report(attempt, name, context);
  if (!attempt.module)
    return std::nullopt;
  return Program{std::move(attempt.module), std::move(text)};
}
