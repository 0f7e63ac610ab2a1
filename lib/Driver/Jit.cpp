// Links object files into this process.

#include "Jit.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"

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

Expected<heddle::LinkedCode>
heddle::linkInProcess(ArrayRef<std::string> objects, StringRef start,
                      std::function<void *(StringRef)> findSymbol) {
  auto process = SelfExecutorProcessControl::Create(
      nullptr, std::make_unique<InPlaceTaskDispatcher>());
  if (!process)
    return process.takeError();
  auto *session = new ExecutionSession(std::move(*process));
  auto *linker = new ObjectLinkingLayer(*session);

  // The session's report names the cause, where a lookup's names the victim.
  auto cause = std::make_shared<std::string>();
  session->setErrorReporter([cause](Error error) {
    std::string text = toString(std::move(error));
    if (cause->empty())
      *cause = text;
  });
  JITDylib &program = session->createBareJITDylib("program");
  program.addGenerator(std::make_unique<SymbolFinder>(std::move(findSymbol)));
  for (const std::string &object : objects)
    if (Error error =
            linker->add(program, MemoryBuffer::getMemBufferCopy(object)))
      return error;
  Expected<ExecutorSymbolDef> symbol = session->lookup({&program}, start);
  if (symbol)
    return LinkedCode{symbol->getAddress().toPtr<void *>(), [=] {
                        consumeError(session->endSession());
                        delete linker;
                        delete session;
                      }};
  std::string victim = toString(symbol.takeError());
  return createStringError(cause->empty() ? victim : *cause);
}
