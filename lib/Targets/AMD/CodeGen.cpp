// Turns a module of ROCDL kernels into LLVM IR or a code object.

#include "heddle/Targets/GPU/CodeGen.h"
#include "heddle/Support/Linker.h"
#include "heddle/Targets/AMD/Passes.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/TargetParser.h"

namespace heddle {
#define GEN_PASS_DEF_EMBEDHSACO
#include "heddle/Targets/AMD/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static constexpr unsigned kGlobalSpace = 1, kConstantSpace = 4,
                          kPrivateSpace = 5;
static constexpr unsigned kCodeObjectVersion = 500;

/// Gives the pointer that `op` makes its address space, and its users a flat
/// one.
static void castResult(Operation *op, unsigned space) {
  CodeBuilder b(op);
  b.setInsertionPointAfter(op);
  Value pointer = op->getResult(0);
  auto flat = b.make<LLVM::AddrSpaceCastOp>(pointer.getType(), pointer);
  pointer.replaceAllUsesExcept(flat, flat);
  pointer.setType(LLVM::LLVMPointerType::get(b.getContext(), space));
}

/// The back end takes no variable in the flat address space.
static void placeVariables(ModuleOp module) {
  SymbolTableCollection tables;
  SymbolUserMap users(tables, module);
  for (auto global : module.getOps<LLVM::GlobalOp>()) {
    if (global.getAddrSpace() != 0)
      continue;
    global.setAddrSpace(global.getConstant() ? kConstantSpace : kGlobalSpace);
    for (Operation *address : users.getUsers(global))
      castResult(address, global.getAddrSpace());
  }
  for (Operation *op : collect<Operation *>(module)) {
    if (isa<LLVM::AllocaOp, LLVM::StackSaveOp>(op))
      castResult(op, kPrivateSpace);
    if (isa<LLVM::StackRestoreOp>(op))
      op->setOperand(
          0, CodeBuilder(op).make<LLVM::AddrSpaceCastOp>(
                 LLVM::LLVMPointerType::get(op->getContext(), kPrivateSpace),
                 op->getOperand(0)));
  }
}

/// The folder that the user names is the only one.
static llvm::Expected<std::string> findDeviceLibraries() {
  std::vector<std::string> roots = {"/opt/rocm", "/usr/lib/x86_64-linux-gnu"};
  if (std::optional<std::string> conda =
          llvm::sys::Process::GetEnv("CONDA_PREFIX"))
    roots.push_back(*conda);
  if (std::string named = llvm::sys::Process::GetEnv("ROCM_PATH").value_or("");
      !named.empty())
    roots = {named};
  for (const std::string &root : roots)
    for (const char *folder : {"/amdgcn/bitcode/", "/lib/amdgcn/bitcode/"})
      if (llvm::sys::fs::exists(root + folder + "ockl.bc"))
        return root + folder;
  return llvm::createStringError(
      "cannot find amdgcn/bitcode/ockl.bc" +
      (roots.size() == 1 ? " in " + roots.front() : "") +
      "; install rocm-device-libs, or set ROCM_PATH to the folder that has it");
}

/// The libraries read their settings from these.
static void defineControls(llvm::Module &module, const AmdArchitecture &arch) {
  llvm::AMDGPU::IsaVersion isa = llvm::AMDGPU::getIsaVersion(arch.name);
  std::pair<StringRef, unsigned> controls[] = {
      {"finite_only_opt", 0},
      {"unsafe_math_opt", 0},
      {"daz_opt", 0},
      {"correctly_rounded_sqrt32", 1},
      {"wavefrontsize64", arch.isCdna()},
      {"ISA_version", 1000 * isa.Major + 100 * isa.Minor + isa.Stepping},
      {"ABI_version", kCodeObjectVersion}};
  for (auto [name, value] : controls) {
    if (llvm::GlobalVariable *control =
            module.getNamedGlobal(("__oclc_" + name).str())) {
      control->setInitializer(
          llvm::ConstantInt::get(control->getValueType(), value));
      control->setConstant(true);
    }
  }
}

static LogicalResult linkLibraries(ModuleOp source, llvm::Module &module,
                                   const AmdArchitecture &arch) {
  module.setModuleFlag(llvm::Module::Error, "amdhsa_code_object_version",
                       kCodeObjectVersion);
  for (StringRef library : {"ocml", "ockl"}) {
    Operation *use = findLibraryCall(source, ("__" + library).str());
    if (!use)
      continue;
    llvm::Expected<std::string> folder = findDeviceLibraries();
    if (llvm::Error error =
            folder ? linkBitcode(module, *folder + library.str() + ".bc")
                   : folder.takeError())
      return use->emitError() << "this op needs ROCm's device libraries: "
                              << toString(std::move(error));
  }
  defineControls(module, arch);
  return success();
}

FailureOr<std::string> heddle::generateHsaco(ModuleOp source,
                                             const AmdArchitecture &arch,
                                             llvm::CodeGenOptLevel level,
                                             bool stopsAtLLVM) {
  placeVariables(source);
  FailureOr<std::string> code = generateDeviceCode(
      source, *arch.createTargetMachine(level),
      [&](llvm::Module &module) { return linkLibraries(source, module, arch); },
      stopsAtLLVM ? std::nullopt
                  : std::optional(llvm::CodeGenFileType::ObjectFile));
  if (failed(code) || stopsAtLLVM)
    return code;
  llvm::Expected<std::string> linked =
      linkElf(*code, {"-shared", "--no-undefined"});
  if (!linked)
    return source.emitError(toString(linked.takeError()));
  return std::move(*linked);
}

namespace {
struct EmbedHsacoPass : heddle::impl::EmbedHsacoBase<EmbedHsacoPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(embedDeviceModule(getOperation(), [&](ModuleOp device) {
          return generateHsaco(
              device, {arch},
              static_cast<llvm::CodeGenOptLevel>(optLevel.getValue()));
        })))
      signalPassFailure();
  }
};
} // namespace
