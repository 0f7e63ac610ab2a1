// Turns a device module into LLVM IR, assembly or an object file.

#include "heddle/Targets/GPU/CodeGen.h"

#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace mlir;
using namespace heddle;

Operation *heddle::findLibraryCall(ModuleOp source, StringRef prefix) {
  return findOp(source, [&](Operation *op) {
    auto address = dyn_cast<LLVM::AddressOfOp>(op);
    return address && address.getGlobalName().starts_with(prefix);
  });
}

llvm::Error heddle::linkBitcode(llvm::Module &module, const std::string &path) {
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> library =
      llvm::getLazyIRFileModule(path, problem, module.getContext());
  if (!library)
    return llvm::createStringError("cannot read " + path + ": " +
                                   problem.getMessage());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  if (llvm::Linker::linkModules(module, std::move(library),
                                llvm::Linker::LinkOnlyNeeded))
    return llvm::createStringError("cannot link " + path);
  return llvm::Error::success();
}

static void prepare(llvm::Module &module) {
  llvm::internalizeModule(module, [](const llvm::GlobalValue &value) {
    const auto *function = dyn_cast<llvm::Function>(&value);
    return function ? function->hasKernelCallingConv()
                    : value.getName() == abi::kPrintCounter;
  });
  // LLVM takes this off the functions that reach no barrier or subgroup
  // instruction.
  for (llvm::Function &function : module)
    if (!function.isDeclaration())
      function.setConvergent();
}

/// Without a handler, an error of the back end would end the process.
static void keepError(const llvm::DiagnosticInfo *info, void *errors) {
  if (info->getSeverity() != llvm::DS_Error)
    return;
  llvm::raw_string_ostream out(*static_cast<std::string *>(errors));
  llvm::DiagnosticPrinterRawOStream printer(out);
  info->print(printer);
}

FailureOr<std::string>
heddle::generateDeviceCode(ModuleOp source, llvm::TargetMachine &machine,
                           function_ref<LogicalResult(llvm::Module &)> link,
                           std::optional<llvm::CodeGenFileType> form) {
  source->setAttr(
      LLVM::LLVMDialect::getDataLayoutAttrName(),
      StringAttr::get(source.getContext(),
                      machine.createDataLayout().getStringRepresentation()));
  llvm::LLVMContext context;
  std::string errors;
  context.setDiagnosticHandlerCallBack(keepError, &errors);
  std::unique_ptr<llvm::Module> module =
      translateModuleToLLVMIR(source, context, "kernels");
  if (!module)
    return failure();
  module->setTargetTriple(machine.getTargetTriple());
  if (failed(link(*module)))
    return failure();
  prepare(*module);
  if (llvm::Error error = makeOptimizingTransformer(
          std::to_underlying(machine.getOptLevel()), 0, &machine)(module.get()))
    return source.emitError(toString(std::move(error)));

  SmallString<0> code;
  llvm::raw_svector_ostream out(code);
  if (form) {
    llvm::legacy::PassManager passes;
    machine.addPassesToEmitFile(passes, out, nullptr, *form);
    passes.run(*module);
  } else {
    out << *module;
  }
  if (!errors.empty())
    return source.emitError()
           << "LLVM cannot compile the kernels for " << machine.getTargetCPU()
           << ": " << StringRef(errors).trim();
  return std::string(code);
}
