// Finds and runs the parts of NVIDIA's toolkit, which Heddle never bundles.

#include "heddle/Targets/NVIDIA/Toolkit.h"
#include "heddle/Support/Files.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

#include <glob.h>

using namespace llvm;
using namespace heddle;
namespace fs = llvm::sys::fs;

/// The folder above the one that holds `program` on the PATH.
static std::optional<std::string> findPrefix(StringRef program,
                                             bool followsLinks) {
  ErrorOr<std::string> found = sys::findProgramByName(program);
  SmallString<128> path(found ? *found : "");
  if (!found || (followsLinks && fs::real_path(*found, path)))
    return std::nullopt;
  return sys::path::parent_path(sys::path::parent_path(path)).str();
}

/// pip's packages are `cuda_nvcc` up to CUDA 12, and `cu13` from then on.
static void addPipPackages(StringRef prefix, std::vector<std::string> &roots) {
  std::string pattern;
  for (char c : prefix)
    pattern += {'\\', c};
  pattern += "/lib/python3*/*-packages/nvidia/cu*";
  glob_t found{};
  glob(pattern.c_str(), 0, nullptr, &found);
  append_range(roots, ArrayRef(found.gl_pathv, found.gl_pathc));
  globfree(&found);
}

/// The folders that may be a toolkit. One that the user names is the only one.
static std::vector<std::string> listRoots() {
  for (StringRef variable : {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"})
    if (std::optional<std::string> root = sys::Process::GetEnv(variable);
        root && !root->empty())
      return {*root};
  std::vector<std::string> roots;
  if (std::optional<std::string> prefix =
          findPrefix("ptxas", /*followsLinks=*/true))
    roots.push_back(*prefix);
  append_values(roots, "/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda");
  for (const std::optional<std::string> &prefix :
       {sys::Process::GetEnv("VIRTUAL_ENV"),
        findPrefix("python3", /*followsLinks=*/false),
        std::optional(sys::Process::GetEnv("HOME").value_or("") + "/.local"),
        std::optional<std::string>("/usr/local")})
    if (prefix)
      addPipPackages(*prefix, roots);
  return roots;
}

static Expected<std::string> findPart(StringRef part, StringRef package) {
  std::vector<std::string> roots = listRoots();
  for (const std::string &root : roots)
    if (std::string path = root + "/" + part.str(); fs::exists(path))
      return path;
  return createStringError("cannot find " + part +
                           (roots.size() == 1 ? " in " + roots.front() : "") +
                           "; install a CUDA toolkit or pip's " + package +
                           ", or set CUDA_HOME to the folder that has it");
}

Expected<std::string> heddle::findLibdevice() {
  return findPart("nvvm/libdevice/libdevice.10.bc", "nvidia-nvvm");
}

Expected<std::string> heddle::assemblePtx(StringRef ptx,
                                          const Architecture &arch) {
  Expected<std::string> ptxas = findPart("bin/ptxas", "nvidia-cuda-nvcc");
  if (!ptxas)
    return ptxas.takeError();
  return runTool(*ptxas, {"--gpu-name", arch.name}, ptx);
}
