// Records where a run's time goes, for --profile.

#include "Profile.h"
#include "Diagnostics.h"
#include "Json.h"
#include "heddle/Runtime/Abi.h"
#include "heddle/Support/CodeBuilder.h"

#include "mlir/IR/Remarks.h"
#include "mlir/Pass/PassInstrumentation.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Threading.h"

using namespace mlir;
using namespace heddle;

static StringRef getTargetName(const abi::Image &image) {
  llvm::file_magic kind =
      llvm::identify_magic(StringRef(image.code, image.bytes));
  return kind == llvm::file_magic::spirv_object        ? "vulkan"
         : kind == llvm::file_magic::elf_shared_object ? "hip"
                                                       : "cuda";
}

/// Keeps the trace of a long run within memory, and within Perfetto's means.
static constexpr size_t kMaxEvents = 1'000'000;

namespace {
struct PassTimer : PassInstrumentation {
  explicit PassTimer(Profile &profile) : profile(profile) {}

  void runBeforePass(Pass *, Operation *) override {
    starts.push_back(Profile::now());
  }
  void runAfterPass(Pass *pass, Operation *op) override {
    int64_t start = starts.pop_back_val();
    // A pass without a name only holds others.
    if (!pass->getArgument().empty())
      profile.addCompileStep(pass->getArgument(), start,
                             isa<gpu::GPUFuncOp>(op) ? op : nullptr);
  }
  void runAfterPassFailed(Pass *pass, Operation *op) override {
    runAfterPass(pass, op);
  }

  Profile &profile;
  SmallVector<int64_t> starts;
};

struct RemarkCollector : remark::detail::MLIRRemarkStreamerBase {
  explicit RemarkCollector(Profile &profile) : profile(profile) {}

  void streamOptimizationRemark(const remark::detail::Remark &remark) override {
    profile.addRemark(formatLocation(remark.getLocation()),
                      remark.getArgs().front().val);
  }

  Profile &profile;
};
} // namespace

int64_t Profile::now() {
  return std::chrono::nanoseconds(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

void Profile::watch(PassManager &pm) {
  pm.addInstrumentation(std::make_unique<PassTimer>(*this));
  remark::RemarkCategories categories;
  categories.missed = "heddle";
  (void)remark::enableOptimizationRemarks(
      *pm.getContext(), std::make_unique<RemarkCollector>(*this),
      std::make_unique<remark::RemarkEmittingPolicyAll>(), categories);
}

void Profile::watchLaunches() {
  static Profile *listener;
  listener = this;
  runStart = now();
  heddleListenToLaunches(
      [](const abi::Kernel *kernel, int64_t start, int64_t end) {
        listener->addLaunch(*kernel, start, end);
      });
}

void Profile::addEvent(StringRef name, StringRef category, int64_t start,
                       int64_t end) {
  if (!keepsTrace)
    return;
  if (events.size() < kMaxEvents)
    events.push_back({name, category, start, end, llvm::get_threadid()});
  else
    ++numDroppedEvents;
}

void Profile::addCompileStep(StringRef name, int64_t start, Operation *kernel) {
  int64_t end = now();
  std::scoped_lock lock(mutex);
  addEvent(name, "compile", start, end);
  if (kernel)
    kernels[{getKernelName(kernel).str(), formatLocation(kernel->getLoc())}]
        .compileTime += end - start;
}

void Profile::addLaunch(const abi::Kernel &kernel, int64_t start, int64_t end) {
  std::scoped_lock lock(mutex);
  addEvent(kernel.name, "launch", start, end);
  Totals *&totals = launched[&kernel];
  if (!totals) {
    totals = &kernels[{kernel.name, kernel.where}];
    StringRef engine = kernel.image ? getTargetName(*kernel.image)
                       : kernel.flags & abi::PerThread ? "reference"
                                                       : "vector";
    totals->engine =
        totals->launches == 0 || totals->engine == engine ? engine : "both";
  }
  ++totals->launches;
  totals->runTime += end - start;
}

void Profile::addRemark(std::string where, std::string message) {
  std::scoped_lock lock(mutex);
  remarks.emplace_back(std::move(where), std::move(message));
}

void Profile::print(llvm::SourceMgr &sources) const {
  auto milliseconds = [](int64_t nanoseconds) {
    return llvm::formatv("{0:f3}", static_cast<double>(nanoseconds) / 1e6)
        .str();
  };
  llvm::errs() << "compiled in " << milliseconds(runStart - origin)
               << " ms, ran in " << milliseconds(now() - runStart) << " ms\n";
  constexpr const char *kRow = "{0,9}  {1,11}  {2,10}  {3,-9}  {4}\n";
  llvm::errs() << llvm::formatv(kRow, "launches", "run ms", "compile ms",
                                "engine", "kernel");
  auto rows = llvm::to_vector(llvm::make_pointer_range(kernels));
  llvm::sort(rows, [](auto *lhs, auto *rhs) {
    return std::tie(rhs->second.runTime, lhs->first) <
           std::tie(lhs->second.runTime, rhs->first);
  });
  for (const auto &[kernel, totals] : llvm::make_pointee_range(rows))
    llvm::errs() << llvm::formatv(
        kRow, totals.launches, milliseconds(totals.runTime),
        milliseconds(totals.compileTime), totals.engine,
        kernel.first + " at " + kernel.second);

  // Code is emitted in several versions, and each makes the same remark.
  auto sorted = remarks;
  llvm::sort(sorted, [](const auto &lhs, const auto &rhs) {
    int order = StringRef(lhs.first).compare_numeric(rhs.first);
    return order != 0 ? order < 0 : lhs.second < rhs.second;
  });
  sorted.erase(llvm::unique(sorted), sorted.end());
  for (const auto &[where, message] : sorted)
    printMessage(sources, where, "remark", message);
  if (numDroppedEvents > 0)
    llvm::errs() << "the trace leaves out the last " << numDroppedEvents
                 << " launches\n";
}

llvm::Error Profile::writeTrace(StringRef path) const {
  auto microseconds = [](int64_t nanoseconds) {
    return static_cast<double>(nanoseconds) / 1e3;
  };
  std::error_code error;
  llvm::raw_fd_ostream out(path, error);
  if (!error) {
    llvm::json::OStream json(out);
    json.array([&] {
      for (const Event &event : events)
        json.value(
            llvm::json::Object{{"name", asText(event.name)},
                               {"cat", event.category},
                               {"ph", "X"},
                               {"ts", microseconds(event.start - origin)},
                               {"dur", microseconds(event.end - event.start)},
                               {"pid", 1},
                               {"tid", event.thread}});
    });
    out.flush();
    error = out.error();
    out.clear_error();
  }
  if (error)
    return llvm::createStringError("cannot write '" + path +
                                   "': " + error.message());
  return llvm::Error::success();
}
