// The C API.

#include "Crashes.h"
#include "Diagnostics.h"
#include "Loader.h"
#include "Stages.h"
#include "Values.h"

#include "llvm/Support/Signals.h"

#include <csignal>
#include <deque>
#include <map>
#include <mutex>
#include <shared_mutex>

using namespace llvm;
using namespace heddle;

struct HeddleFunction {
  HeddleProgram &program;
  const abi::Function &compiled;
  std::vector<HeddleParameter> parameters = {};
  HeddleSignature signature = {};
  /// Of a kernel, by the size of the block.
  std::map<std::array<int64_t, 3>, const abi::Function *> versions = {};
};

struct HeddleProgram {
  Backend getBackend() const { return loader.options.pipeline.backend; }

  void add(const abi::Function &compiled) {
    HeddleFunction &function = functions.emplace_back(*this, compiled);
    size_t hidden = compiled.isKernel * abi::kNumLaunchArguments;
    for (const abi::Parameter &parameter :
         ArrayRef(compiled.parameters,
                  compiled.numArguments + compiled.numResults)
             .drop_front(hidden))
      function.parameters.push_back({parameter.type,
                                     parameter.rank != abi::Parameter::kScalar,
                                     parameter.isWritten != 0});
    function.signature = {
        compiled.name, compiled.isKernel != 0, compiled.numArguments - hidden,
        static_cast<size_t>(compiled.numResults), function.parameters.data()};
  }

  Loader loader;
  /// For the loader.
  std::mutex mutex;
  /// The first is the program's own; the rest are versions of its kernels.
  std::vector<LinkedProgram> parts;
  std::shared_mutex versionsMutex;
  std::deque<HeddleFunction> functions;
  bool hasVariables = false;
};

static thread_local std::string lastError;

/// With its first temporary file, LLVM takes over the process's signals. It
/// does so only once, so this has that happen and gives them back.
static void keepSignalsFromLLVM() {
  static std::once_flag once;
  std::call_once(once, [] {
    std::array<struct sigaction, NSIG> actions{};
    for (int signal : seq(1, NSIG))
      sigaction(signal, nullptr, &actions[signal]);
    sys::SetInterruptFunction(nullptr);
    for (int signal : seq(1, NSIG))
      sigaction(signal, &actions[signal], nullptr);
  });
}

/// Runs `work`, which prints its errors, and makes those the thread's.
static bool succeeds(function_ref<bool()> work) {
  bool hasSucceeded = false;
  std::string messages;
  runOnLargeStack([&] {
    keepSignalsFromLLVM();
    DiagnosticCapture capture;
    if (!survives([&] { hasSucceeded = work(); }))
      capture.text = ("heddle: error: " + kInternalError + "\n").str();
    messages = capture.text;
  });
  if (!hasSucceeded)
    lastError = messages;
  return hasSucceeded;
}

static Expected<RunOptions> convert(const HeddleOptions &given) {
  RunOptions options;
  StringRef target = given.target ? given.target : "auto";
  options.target = findTarget(target);
  if (!options.target && target != "auto")
    return createStringError("unknown target '" + target +
                             "'; expected auto, cpu, cuda, hip or vulkan");
  if (!is_contained({0, 32, 64}, given.indexBitwidth))
    return createStringError("an index has 32 or 64 bits");
  if (given.indexBitwidth)
    options.pipeline.indexWidth =
        given.indexBitwidth == 32 ? IndexWidth::Narrow : IndexWidth::Wide;
  options.pipeline.offload = given.offload;
  for (const char *const *path = given.sharedLibraries; path && *path; ++path)
    options.sharedLibraries.emplace_back(*path);
  options.selection.kind = Selection::All;
  return options;
}

static HeddleProgram *compile(function_ref<Error(SourceMgr &)> read,
                              const HeddleOptions *given) {
  auto program = std::make_unique<HeddleProgram>();
  std::optional<LinkedProgram> linked;
  if (!succeeds([&] {
        RunOptions options;
        return succeeded(report(convert(given ? *given : HeddleOptions{})
                                    .moveInto(options))) &&
               succeeded(report(read(program->loader.sources))) &&
               (linked = program->loader.load(options));
      }))
    return nullptr;
  program->parts.push_back(*linked);
  program->hasVariables = linked->functions->hasVariables;
  for (const abi::Function &function :
       ArrayRef(linked->functions->first, linked->functions->count))
    program->add(function);
  return program.release();
}

/// `messages` start with "WHERE: error: ", and get that place's source line.
static HeddleStatus fail(HeddleProgram &program, StringRef messages,
                         HeddleStatus status) {
  auto [first, rest] = messages.split('\n');
  std::lock_guard lock(program.mutex);
  DiagnosticCapture capture;
  getDiagnosticStream() << first << "\n";
  showSource(program.loader.sources, first.split(": error: ").first);
  lastError = capture.text + rest.str();
  return status;
}

static HeddleStatus refuse(HeddleFunction &function, const Twine &message) {
  return fail(function.program,
              (function.compiled.where + (": error: " + message)).str(),
              HeddleWrongArguments);
}

/// A kernel is much faster if its block size is known. Null after an error.
static const abi::Function *getVersion(HeddleFunction &kernel,
                                       const HeddleLaunch &launch) {
  HeddleProgram &program = kernel.program;
  if (program.hasVariables)
    return &kernel.compiled;
  auto block = std::to_array(launch.block);
  auto find = [&] {
    std::shared_lock lock(program.versionsMutex);
    auto found = kernel.versions.find(block);
    return found == kernel.versions.end() ? nullptr : found->second;
  };
  if (const abi::Function *version = find())
    return version;

  std::lock_guard lock(program.mutex);
  std::optional<LinkedProgram> linked;
  if (!find() && succeeds([&] {
        linked =
            program.loader.loadMore({.kind = Selection::Kernel,
                                     .entry = kernel.compiled.name,
                                     .block = {block.begin(), block.end()}});
        return linked.has_value();
      })) {
    program.parts.push_back(*linked);
    std::unique_lock writing(program.versionsMutex);
    kernel.versions[block] = linked->functions->first;
  }
  return find();
}

static HeddleStatus call(HeddleFunction &function, const HeddleLaunch *launch,
                         ArrayRef<HeddleValue> arguments,
                         HeddleValue *results) {
  const abi::Function *compiled = &function.compiled;
  if (function.signature.isKernel != (launch != nullptr))
    return refuse(function,
                  "'" + Twine(compiled->name) +
                      (launch ? "' is not a kernel"
                              : "' is a kernel, and needs a grid and a block"));
  Frame frame(*compiled);
  if (Error error = frame.bind(arguments))
    return refuse(function, toString(std::move(error)));
  if (any_of(arguments, std::mem_fn(&HeddleValue::isOnGpu))) {
    Backend backend = function.program.getBackend();
    if (backend != Backend::Cuda && backend != Backend::Hip)
      return refuse(function, "an argument is on a GPU, but the target is " +
                                  getTargetName(backend));
    heddleFollowDefaultStream(getApi(backend));
  }
  if (launch) {
    frame.bind(*launch);
    compiled = getVersion(function, *launch);
    if (!compiled)
      return HeddleFailure;
  }
  if (const char *error = heddleInvoke(compiled, frame.get()))
    return fail(function.program, error,
                heddleArgumentsFit(compiled, frame.get())
                    ? HeddleFailure
                    : HeddleWrongArguments);
  for (int64_t position : seq(compiled->numResults))
    results[position] = frame.getResult(position);
  return HeddleSuccess;
}

const char *heddleGetError() { return lastError.c_str(); }
const char *heddleGetVersion() { return HEDDLE_VERSION; }

HeddleProgram *heddleCompile(const char *contents, size_t bytes,
                             const char *name, const HeddleOptions *options) {
  return compile(
      [&](SourceMgr &sources) {
        return loadProgram({contents, bytes}, name ? name : "<text>", sources);
      },
      options);
}

HeddleProgram *heddleCompileFile(const char *path,
                                 const HeddleOptions *options) {
  return compile([&](SourceMgr &sources) { return loadProgram(path, sources); },
                 options);
}

void heddleDestroyProgram(HeddleProgram *program) {
  // A GPU's runtime knows kernels by their addresses, so those stay taken.
  if (program && program->getBackend() == Backend::Cpu)
    for (const LinkedProgram &part : program->parts)
      part.unload();
  delete program;
}

const char *heddleGetTarget(const HeddleProgram *program) {
  return getTargetName(program->getBackend()).data();
}

HeddleFunction *heddleLookUp(HeddleProgram *program, const char *name) {
  for (HeddleFunction &function : program->functions)
    if (StringRef(function.signature.name) == name)
      return &function;
  DiagnosticCapture capture;
  (void)reportError("the program has no public function or kernel '" +
                    Twine(name) + "'");
  lastError = capture.text;
  return nullptr;
}

HeddleFunction *heddleGetFunction(HeddleProgram *program, size_t position) {
  return position < program->functions.size() ? &program->functions[position]
                                              : nullptr;
}

const HeddleSignature *heddleGetSignature(const HeddleFunction *function) {
  return &function->signature;
}

HeddleStatus heddleCall(HeddleFunction *function, const HeddleValue *arguments,
                        size_t numArguments, HeddleValue *results) {
  return call(*function, nullptr, {arguments, numArguments}, results);
}

HeddleStatus heddleCallKernel(HeddleFunction *kernel,
                              const HeddleLaunch *launch,
                              const HeddleValue *arguments,
                              size_t numArguments) {
  return call(*kernel, launch, {arguments, numArguments}, nullptr);
}

HeddleValue heddleInteger(int64_t value) {
  return loadScalar(HeddleI64, &value);
}
HeddleValue heddleReal(double value) { return loadScalar(HeddleF64, &value); }

HeddleValue heddleArray(void *data, HeddleElement element, int rank,
                        const int64_t *sizes) {
  HeddleValue array = makeArray(
      data, element, ArrayRef(sizes, std::clamp<int>(rank, 0, HeddleMaxRank)));
  // A call refuses one that is out of range.
  array.rank = rank;
  return array;
}

int heddleRunCommand(int argc, const char *const *argv) {
  return runCommand(argc, argv);
}
