// Gives a program one function to start from.

#include "EntryPoint.h"
#include "heddle/Support/CodeBuilder.h"

#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace heddle;

static bool canStart(FunctionOpInterface function) {
  return isa<func::FuncOp, LLVM::LLVMFuncOp>(function) &&
         !function.isExternal() && function.getNumArguments() == 0;
}

static LogicalResult reportMissing(ModuleOp module, StringRef path,
                                   StringRef entry) {
  InFlightDiagnostic error = emitError(UnknownLoc::get(module.getContext()))
                             << "no entry point: '" << path
                             << "' defines no function '" << entry << "'";
  auto functions = module.getOps<FunctionOpInterface>();
  if (auto other = llvm::find_if(functions, canStart); other != functions.end())
    error.attachNote((*other).getLoc())
        << "to start here, pass -e " << (*other).getName();
  return error;
}

static LogicalResult verifySignature(FunctionOpInterface function,
                                     StringRef expected) {
  auto error = [&] {
    return function.emitError()
           << "entry point '" << function.getName() << "' ";
  };
  if (!canStart(function))
    return error() << "must be a func.func that takes no arguments";
  ArrayRef<Type> results = function.getResultTypes();
  if (results.size() > 1 ||
      (results.size() == 1 && !results[0].isIntOrIndexOrFloat()))
    return error() << "must return nothing, or one number";
  std::string actual = results.empty() ? "void" : llvm::to_string(results[0]);
  if (!expected.empty() && expected != actual)
    return error() << "returns " << actual << ", but --entry-point-result says "
                   << expected;
  return success();
}

FailureOr<Location> heddle::addStartFunction(ModuleOp module, StringRef path,
                                             StringRef entry,
                                             StringRef result) {
  SymbolTable symbols(module);
  auto function = symbols.lookup<FunctionOpInterface>(entry);
  if (!function || function.isExternal())
    return reportMissing(module, path, entry);
  if (failed(verifySignature(function, result)))
    return failure();
  for (auto symbol : module.getOps<SymbolOpInterface>())
    symbol.setPrivate();

  module.getContext()->loadDialect<HeddleDialect>();
  CodeBuilder b(function);
  auto start = b.make<func::FuncOp>(kStartSymbol,
                                    b.getFunctionType(b.pointerType(), {}));
  b.setInsertionPointToStart(start.addEntryBlock());
  Operation *call =
      isa<func::FuncOp>(function)
          ? b.make<func::CallOp>(cast<func::FuncOp>(*function)).getOperation()
          : b.make<LLVM::CallOp>(cast<LLVM::LLVMFuncOp>(*function),
                                 ValueRange());
  for (Value value : call->getResults())
    b.make<gpu::PrintfOp>(isa<FloatType>(value.getType()) ? "%e\n" : "%lld\n",
                          value);
  b.make<func::ReturnOp>();
  return function.getLoc();
}
