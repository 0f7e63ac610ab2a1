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

/// The executable's run path has the folders that the build found them in.
static constexpr std::array kFallbacks = {
    "libsleef.so",
    "libmlir_async_runtime.so",
    "libmlir_c_runner_utils.so",
    "libmlir_runner_utils.so",
};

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
    link_map *file = nullptr;
    dlinfo(library, RTLD_DI_LINKMAP, static_cast<void *>(&file));
    identity += identifyFile(file->l_name);
    handles.push_back(library);
    using Init = void (*)(llvm::StringMap<void *> &);
    if (void *init = lookUp(library, "__mlir_execution_engine_init"))
      reinterpret_cast<Init>(init)(exported);
  }
  handles.push_back(dlopen(nullptr, RTLD_NOW));
  return llvm::Error::success();
}

void *Libraries::search(function_ref<bool(void *)> has) {
  if (auto *found = llvm::find_if(handles, has); found != handles.end())
    return *found;
  while (numFallbacksTried < kFallbacks.size()) {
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
    if (!search([&](void *library) {
          hasPlain = lookUp(library, name);
          hasWrapper =
              isa<func::FuncOp>(*symbol) && lookUp(library, kPrefix + name);
          return hasPlain || hasWrapper;
        })) {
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
