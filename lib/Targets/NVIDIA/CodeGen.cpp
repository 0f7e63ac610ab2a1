// Turns a module of NVVM kernels into LLVM IR or PTX.

#include "heddle/Targets/NVIDIA/CodeGen.h"
#include "heddle/Runtime/Abi.h"
#include "heddle/Targets/NVIDIA/Passes.h"
#include "heddle/Targets/NVIDIA/Toolkit.h"

#include "mlir/Conversion/NVVMToLLVM/NVVMToLLVM.h"
#include "mlir/ExecutionEngine/OptUtils.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/Internalize.h"

using namespace mlir;
using namespace heddle;

static LogicalResult linkLibdevice(ModuleOp source, llvm::Module &module) {
  Operation *use = findOp(source, [](Operation *op) {
    auto address = dyn_cast<LLVM::AddressOfOp>(op);
    return address && address.getGlobalName().starts_with("__nv_");
  });
  if (!use)
    return success();
  auto refuse = [&](const Twine &reason) {
    return use->emitError()
           << "this op has no exact instruction, and needs NVIDIA's libdevice: "
           << reason;
  };
  llvm::Expected<std::string> path = findLibdevice();
  if (!path)
    return refuse(toString(path.takeError()));
  llvm::SMDiagnostic problem;
  std::unique_ptr<llvm::Module> library =
      llvm::getLazyIRFileModule(*path, problem, module.getContext());
  if (!library)
    return refuse("cannot read " + *path + ": " + problem.getMessage());
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  // Its functions ask for these; the default would round square roots loosely.
  module.addModuleFlag(llvm::Module::Override, "nvvm-reflect-ftz", 0U);
  module.addModuleFlag(llvm::Module::Override, "nvvm-reflect-prec-sqrt", 1U);
  if (llvm::Linker::linkModules(module, std::move(library),
                                llvm::Linker::LinkOnlyNeeded))
    return refuse("cannot link " + *path);
  return success();
}

static void prepare(ModuleOp source, llvm::Module &module) {
  llvm::internalizeModule(module, [](const llvm::GlobalValue &value) {
    const auto *function = dyn_cast<llvm::Function>(&value);
    return function
               ? function->getCallingConv() == llvm::CallingConv::PTX_Kernel
               : value.getName() == abi::kPrintCounter;
  });
  // LLVM takes this off the functions that reach no barrier or warp
  // instruction.
  for (llvm::Function &function : module)
    if (!function.isDeclaration())
      function.setConvergent();
  for (auto kernel : source.getOps<LLVM::LLVMFuncOp>())
    if (auto bytes = kernel->getAttrOfType<IntegerAttr>(kMovedBytesAttr))
      module.appendModuleInlineAsm(("// Launch " + kernel.getName() + " with " +
                                    Twine(bytes.getInt()) +
                                    " more bytes of dynamic shared memory.")
                                       .str());
}

FailureOr<std::string> heddle::generateDeviceCode(ModuleOp source,
                                                  const Architecture &arch,
                                                  llvm::CodeGenOptLevel level,
                                                  DeviceCode form) {
  // Some ops have no intrinsic, and become inline assembly.
  RewritePatternSet patterns(source.getContext());
  populateNVVMToLLVMConversionPatterns(patterns);
  walkAndApplyPatterns(source, std::move(patterns));

  std::unique_ptr<llvm::TargetMachine> machine =
      arch.createTargetMachine(level);
  source->setAttr(
      LLVM::LLVMDialect::getDataLayoutAttrName(),
      StringAttr::get(source.getContext(),
                      machine->createDataLayout().getStringRepresentation()));
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module =
      translateModuleToLLVMIR(source, context, "kernels");
  if (!module)
    return failure();
  module->setTargetTriple(machine->getTargetTriple());
  if (failed(linkLibdevice(source, *module)))
    return failure();
  prepare(source, *module);
  if (llvm::Error error = makeOptimizingTransformer(
          std::to_underlying(level), 0, machine.get())(module.get()))
    return source.emitError(toString(std::move(error)));

  SmallString<0> text;
  llvm::raw_svector_ostream out(text);
  if (form == DeviceCode::LLVM) {
    out << *module;
  } else {
    llvm::legacy::PassManager passes;
    machine->addPassesToEmitFile(passes, out, nullptr,
                                 llvm::CodeGenFileType::AssemblyFile);
    passes.run(*module);
  }
  return std::string(text);
}
