// Starts a file that `heddle build` made, with the variant that suits the
// machine.

#include "Diagnostics.h"
#include "Functions.h"
#include "heddle/Runtime/CallAbi.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <dlfcn.h>
#include <mutex>
#include <ranges>
#include <span>
#include <string>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

using namespace heddle;
using namespace heddle::runtime;
using std::string_view;

static string_view getVariable(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

static bool cpuHas(string_view level) {
#ifdef __x86_64__
  string_view limit = getVariable("HEDDLE_CPU");
  if (limit.starts_with("x86-64") && level > limit)
    return false;
  __builtin_cpu_init();
  if (level == "x86-64-v4")
    return __builtin_cpu_supports("x86-64-v4");
  if (level == "x86-64-v3")
    return __builtin_cpu_supports("x86-64-v3");
#endif
  return true;
}

/// `arch` is such as "sm_80" or "sm_90a", and `capability` such as "89".
static bool runsPtx(const char *arch, const char *capability) {
  char *suffix = nullptr;
  long needed = std::strtol(arch + std::strlen("sm_"), &suffix, 10);
  long own = std::strtol(capability, nullptr, 10);
  if (*suffix == 'a')
    return own == needed;
  return own >= needed && (*suffix != 'f' || own / 10 == needed / 10);
}

static bool hasTraits(string_view needs, string_view traits) {
  auto split = [](string_view list) {
    return std::ranges::to<std::vector<std::string>>(
        std::views::split(list, ','));
  };
  std::vector<std::string> own = split(traits);
  auto has = [&](const std::string &need) {
    std::string key = need.substr(0, need.find('=') + 1);
    if (key == "threads=" || key == "shared=" || key == "push=" ||
        key == "subgroup=") {
      auto last = std::ranges::find_last_if(
          own, [&](string_view trait) { return trait.starts_with(key); });
      long long limit = std::stoll(last.front().substr(key.size()));
      long long needed = std::stoll(need.substr(key.size()));
      return key == "subgroup=" ? limit == needed : limit >= needed;
    }
    if (need.starts_with('+'))
      return !std::ranges::contains(own, "no-" + need.substr(1));
    return need.starts_with("no-") || std::ranges::contains(own, need);
  };
  // That driver gives wrong results without the code for its faults.
  return std::ranges::all_of(split(needs), has) &&
         needs.contains("llvmpipe") == traits.contains("llvmpipe");
}

/// Why the variant cannot run here; empty if it can.
static std::string findObstacle(const abi::Variant &variant, bool mayUseCpu) {
  string_view target = variant.target;
  if (target == "cpu")
    return cpuHas(variant.arch) ? "" : "it needs " + std::string(variant.arch);
  abi::Api api = target == "cuda"  ? abi::Api::Cuda
                 : target == "hip" ? abi::Api::Hip
                                   : abi::Api::Vulkan;
  abi::GpuInfo gpu{};
  if (api == abi::Api::Vulkan && mayUseCpu && !heddleMayHaveVulkanGpu())
    return "there is no GPU";
  if (const char *problem = heddleFindGpu(api, &gpu))
    return problem;
  if (gpu.isSoftware && mayUseCpu)
    return "its driver runs on the CPU";
  bool fits = api == abi::Api::Cuda  ? runsPtx(variant.arch, gpu.arch)
              : api == abi::Api::Hip ? string_view(variant.arch) == gpu.arch
                                     : hasTraits(variant.arch, gpu.arch);
  return fits ? ""
              : "it has no code for " + std::string(gpu.name) + " (" +
                    gpu.arch + ")";
}

static const abi::Variant &pickVariant(std::span<const abi::Variant> variants) {
  string_view wanted = getVariable("HEDDLE_TARGET");
  bool mayUseCpu =
      wanted.empty() && string_view(variants.back().target) == "cpu";
  std::vector<std::string> obstacles;
  for (const abi::Variant &variant : variants) {
    if (!wanted.empty() && wanted != variant.target)
      continue;
    std::string obstacle = findObstacle(variant, mayUseCpu);
    if (obstacle.empty())
      return variant;
    obstacle.insert(0, ": ").insert(0, variant.target);
    if (!std::ranges::contains(obstacles, obstacle))
      obstacles.push_back(obstacle);
  }
  if (obstacles.empty())
    fail("heddle",
         "HEDDLE_TARGET is '%s', which this program was not built for",
         std::string(wanted).c_str());
  beginError("heddle", "no device here can run this program");
  for (const std::string &obstacle : obstacles)
    addNote("heddle", "%s", obstacle.c_str());
  endError();
}

/// Debian has SLEEF only as a shared library, so the file carries a copy.
static void bindImports(const abi::Binary &binary) {
  if (binary.numImports == 0)
    return;
  // It stays open, since the loader tells libraries apart by their paths.
  int file = memfd_create("sleef", MFD_CLOEXEC);
  if (write(file, binary.library, binary.libraryBytes) != binary.libraryBytes)
    fail("heddle", "cannot unpack the math library: %s", std::strerror(errno));
  void *library =
      dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_LAZY);
  for (abi::Import import : std::span(binary.imports, binary.numImports)) {
    *import.address = library ? dlsym(library, import.name) : nullptr;
    if (!*import.address)
      fail("heddle", "cannot load the math library: %s", dlerror());
  }
}

static const abi::Function *getFunctions(abi::Binary &binary) {
  std::atomic_ref chosen(binary.chosen);
  if (!chosen.load(std::memory_order_acquire)) {
    static constinit std::mutex mutex;
    std::lock_guard lock(mutex);
    if (!chosen) {
      const abi::Variant &variant =
          pickVariant(std::span(binary.variants, binary.numVariants));
      bindImports(binary);
      chosen = &variant;
    }
  }
  return chosen.load()->functions->first;
}

int heddleRunBinary(abi::Binary *binary) {
  const abi::Function *entry = getFunctions(*binary);
  heddleRunMain(
      [](void *function) {
        heddleEnter(static_cast<abi::Function *>(function), nullptr);
      },
      const_cast<abi::Function *>(entry), entry->where, nullptr);
  return 0;
}

const char *heddleInvokeBinary(abi::Binary *binary, int64_t function,
                               void *const *values) {
  return runAsCall(binary->variants->functions->first[function].where, [&] {
    heddleEnter(getFunctions(*binary) + function, values);
  });
}

void heddleExitOnError(const char *error) {
  if (!error)
    return;
  std::fputs(error, stderr);
  std::exit(1);
}
