// The part of CUDA's driver API that Heddle uses, loaded when first needed.

#include "CUDA/Driver.h"

#include <dlfcn.h>

namespace heddle::runtime::cuda {

void *Driver::open() { return dlopen("libcuda.so.1", RTLD_NOW); }

Symbol Driver::find(const char *name, bool isNeeded) {
  void *address = library ? dlsym(library, name) : nullptr;
  if (!library)
    problem = "NVIDIA's driver, libcuda.so.1, cannot be loaded";
  else if (!address && isNeeded)
    problem = std::string("NVIDIA's driver lacks ") + name +
              "; it must support CUDA 11.8";
  return {name, address};
}

std::string Driver::describe(Result result) const {
  const char *name = nullptr;
  const char *text = nullptr;
  if (errorName.attempt(result, &name) || errorText.attempt(result, &text))
    return "CUDA error " + std::to_string(result);
  return std::string(text) + " (" + name + ")";
}

const Driver &driver() {
  // Never destroyed, since other threads may outlive main.
  static const auto &loaded = *new Driver;
  return loaded;
}

} // namespace heddle::runtime::cuda
