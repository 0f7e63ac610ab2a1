// Finds the functions that a program declares but does not define.

#include "Libraries.h"
#include "Cache.h"
#include "heddle/Support/CodeBuilder.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>
#include <link.h>

using namespace mlir;
using namespace heddle;

/// The first has the helpers that LLVM's code calls, as for a division of i128.
static constexpr std::array kFallbacks = {
    "libgcc_s.so.1",
    HEDDLE_LLVM_LIBRARY_DIR "/libmlir_c_runner_utils.so",
    HEDDLE_LLVM_LIBRARY_DIR "/libmlir_runner_utils.so",
};

std::string heddle::getFileAround(const void *address) {
  Dl_info info{};
  link_map *file = nullptr;
  dladdr1(address, &info, reinterpret_cast<void **>(&file), RTLD_DL_LINKMAP);
  return *file->l_name ? file->l_name : "/proc/self/exe";
}

const char *heddle::getLibraryFile(void *library) {
  link_map *file = nullptr;
  dlinfo(library, RTLD_DI_LINKMAP, static_cast<void *>(&file));
  return file->l_name;
}

/// Whatever this code is part of has loaded it.
static void *getRuntime() {
  return dlopen("libheddle_runtime.so", RTLD_NOW | RTLD_NOLOAD);
}

std::string heddle::getPartPath(StringRef name) {
  return (llvm::sys::path::parent_path(getLibraryFile(getRuntime())) +
          "/heddle/" + name)
      .str();
}

static void *lookUp(void *library, const Twine &name) {
  return dlsym(library, name.str().c_str());
}

llvm::Error Libraries::load(ArrayRef<std::string> paths) {
  for (const std::string &path : paths) {
    // As for mlir-runner, a bare name may be a file in the working directory.
    bool isHere =
        !llvm::sys::path::has_parent_path(path) && llvm::sys::fs::exists(path);
    void *library =
        dlopen((isHere ? "./" + path : path).c_str(), RTLD_NOW | RTLD_GLOBAL);
    if (!library)
      return llvm::createStringError("cannot load '" + path +
                                     "': " + dlerror());
    identity += identifyFile(getLibraryFile(library));
    handles.push_back(library);
    files[library] = getLibraryFile(library);
    using Init = void (*)(llvm::StringMap<void *> &);
    if (void *init = lookUp(library, "__mlir_execution_engine_init");
        init && !isForBuild)
      reinterpret_cast<Init>(init)(exported);
  }
  // A built file should need MLIR's utilities only for what the runtime lacks.
  handles.insert(isForBuild ? handles.begin() : handles.end(), getRuntime());
  if (!isForBuild)
    handles.push_back(dlopen(nullptr, RTLD_NOW));
  return llvm::Error::success();
}

void *Libraries::search(function_ref<bool(void *)> has) {
  if (auto *found = llvm::find_if(handles, has); found != handles.end())
    return *found;
  while (!isForBuild && numFallbacksTried < kFallbacks.size()) {
    void *library = dlopen(kFallbacks[numFallbacksTried++], RTLD_LAZY);
    if (library && has(handles.emplace_back(library)))
      return library;
  }
  return nullptr;
}

void *Libraries::find(StringRef name) {
  void *address = exported.lookup(name);
  if (!address)
    search([&](void *library) { return address = lookUp(library, name); });
  return address;
}

LogicalResult Libraries::bindDeclarations(ModuleOp module, bool mayLinkLater) {
  constexpr StringLiteral kPrefix = "_mlir_ciface_";
  StringRef wrapperAttr = LLVM::LLVMDialect::getEmitCWrapperAttrName();
  WalkResult result = module.walk([&](SymbolOpInterface symbol) -> WalkResult {
    StringRef name = symbol.getName();
    if (!isa<FunctionOpInterface, memref::GlobalOp>(*symbol) ||
        !isExternal(symbol) || name.starts_with("llvm.") ||
        exported.contains(name))
      return WalkResult::advance();
    bool hasPlain = false;
    bool hasWrapper = false;
    void *owner = search([&](void *library) {
      hasPlain = lookUp(library, name);
      hasWrapper =
          isa<func::FuncOp>(*symbol) && lookUp(library, kPrefix + name);
      return hasPlain || hasWrapper;
    });
    if (const char *file = files.lookup(owner))
      used.insert(file);
    if (!owner) {
      if (mayLinkLater)
        return WalkResult::advance();
      InFlightDiagnostic error =
          symbol->emitError()
          << "unknown external "
          << (isa<memref::GlobalOp>(*symbol) ? "global" : "function") << " '"
          << name << "'; name its library with --shared-libs";
      return error;
    }
    if (!hasWrapper)
      symbol->removeAttr(wrapperAttr);
    else if (!hasPlain)
      symbol->setAttr(wrapperAttr, UnitAttr::get(module.getContext()));
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

void Libraries::finish() {
  for (void *library : handles)
    if (void *destroy = lookUp(library, "__mlir_execution_engine_destroy"))
      reinterpret_cast<void (*)()>(destroy)();
}
