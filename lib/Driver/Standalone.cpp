// Links a program with the runtime, into a file that needs nothing of Heddle.

#include "Standalone.h"
#include "Diagnostics.h"
#include "Launcher.h"
#include "Libraries.h"
#include "heddle/Support/Files.h"
#include "heddle/Support/Linker.h"

#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/Binary.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <set>

using namespace llvm;
using namespace heddle;

/// Where each distribution has it.
#ifdef __x86_64__
static constexpr const char *kLoader = "/lib64/" LD_SO;
#else
static constexpr const char *kLoader = "/lib/" LD_SO;
#endif

/// The machine may have no compiler, and so none of libc's files for linking.
static std::string findSystemLibrary(const char *name) {
  return getLibraryFile(dlopen(name, RTLD_LAZY));
}

/// For the last step of an executable or a shared library.
static std::vector<std::string> getFlags(Artifact artifact,
                                         ArrayRef<Variant> variants) {
  std::vector<std::string> flags = {"--gc-sections"};
  std::set<std::string> libraries;
  for (const Variant &variant : variants)
    libraries.insert_range(variant.libraries);
  for (const std::string &library : libraries) {
    SmallString<128> path(library);
    std::ignore = sys::fs::make_absolute(path);
    flags.insert(flags.end(),
                 {path.c_str(), "-rpath", sys::path::parent_path(path).str()});
  }
  flags.insert(flags.end(),
               {getPartPath("crtbeginS.o"), getPartPath("crtendS.o"),
                findSystemLibrary(LIBM_SO), findSystemLibrary(LIBC_SO),
                findSystemLibrary(LD_SO), "--eh-frame-hdr", "--build-id",
                "--hash-style=gnu", "--icf=all",
                "--ignore-data-address-equality"});
  if (artifact == Artifact::Executable)
    flags.insert(flags.end(),
                 {getPartPath("Scrt1.o"), "-pie", "--dynamic-linker", kLoader});
  else // Its threads outlive any dlclose.
    flags.insert(flags.end(), {"-shared", "-z", "nodelete"});
  return flags;
}

/// Makes all other symbols local, so that a program can link several objects.
static Expected<std::string> keepOnly(ArrayRef<std::string> symbols,
                                      StringRef object) {
  objcopy::ConfigManager config;
  for (const std::string &symbol : symbols)
    cantFail(config.Common.SymbolsToKeepGlobal.addMatcher(
        objcopy::NameOrPattern::create(symbol, objcopy::MatchStyle::Literal,
                                       [](Error error) { return error; })));
  auto binary = object::createBinary({object, "object"});
  if (!binary)
    return binary.takeError();
  std::string result;
  raw_string_ostream out(result);
  if (Error error = objcopy::executeObjcopyOnBinary(config, **binary, out))
    return error;
  return result;
}

static Expected<std::string> link(ArrayRef<Variant> variants,
                                  const Launcher &launcher,
                                  const BuildOptions &options) {
  std::vector<std::string> objects = {launcher.object};
  for (const Variant &variant : variants)
    objects.push_back(variant.object);
  std::vector<std::string> flags = {getPartPath("runtime.o"),
                                    getPartPath("libgcc.a"), "--strip-debug"};
  if (options.artifact == Artifact::Executable) {
    append_range(flags, getFlags(options.artifact, variants));
    return linkElf(objects, flags);
  }
  flags.insert(flags.end(), {"--relocatable", "--gc-sections"});
  for (const std::string &symbol : launcher.symbols)
    flags.push_back("--undefined=" + symbol);
  Expected<std::string> linked = linkElf(objects, flags);
  if (linked)
    linked = keepOnly(launcher.symbols, *linked);
  if (linked && options.artifact == Artifact::Shared)
    linked = linkElf(*linked, getFlags(options.artifact, variants));
  return linked;
}

/// "k.h" for "k.o", "k.so" or "libk.so".
static std::string getHeaderPath(StringRef output) {
  StringRef name = sys::path::filename(output);
  SmallString<128> path = sys::path::parent_path(output);
  if (name.contains(".so"))
    name.consume_front("lib");
  sys::path::append(path, name.contains(".so.") ? name.split(".so.").first
                                                : sys::path::stem(name));
  return (path + ".h").str();
}

LogicalResult heddle::buildStandalone(const MemoryBuffer &input,
                                      const BuildOptions &options) {
  bool isExecutable = options.artifact == Artifact::Executable;
  std::string header = getHeaderPath(options.output);
  if (auto old = MemoryBuffer::getFile(header);
      !isExecutable && old && !(*old)->getBuffer().starts_with(kHeaderStart))
    return reportError("the header would replace '" + header +
                       "', which Heddle did not write; choose another -o");
  std::optional<std::vector<Variant>> variants =
      compileVariants(input, options);
  if (!variants)
    return failure();
  std::vector<CFunction> functions;
  if (!isExecutable)
    functions = getCFunctions(variants->front().interface,
                              options.pipeline.barePointers);
  Launcher launcher;
  if (failed(report(
          compileLauncher(*variants, functions, options).moveInto(launcher))))
    return failure();
  if (launcher.symbols.empty())
    return reportError(
        "the program has no public function or kernel that C can call");
  std::string contents;
  if (failed(report(link(*variants, launcher, options).moveInto(contents))) ||
      failed(report(writeFile(options.output, contents, isExecutable))))
    return failure();
  if (isExecutable || !sys::fs::is_regular_file(options.output))
    return success();
  return report(writeFile(header, printHeader(functions)));
}
