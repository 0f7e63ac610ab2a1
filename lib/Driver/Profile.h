// Records where a run's time goes, for --profile.

#ifndef HEDDLE_DRIVER_PROFILE_H
#define HEDDLE_DRIVER_PROFILE_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <map>
#include <mutex>
#include <vector>

namespace llvm {
class SourceMgr;
} // namespace llvm

namespace mlir {
class Operation;
class PassManager;
} // namespace mlir

namespace heddle {

namespace abi {
struct Kernel;
} // namespace abi

/// Any thread may record.
class Profile {
public:
  /// Nanoseconds of the steady clock.
  static int64_t now();

  explicit Profile(bool keepsTrace) : keepsTrace(keepsTrace) {}

  /// Listens to the passes' remarks, and to their times.
  void watch(mlir::PassManager &pm);
  /// Listens to the runtime. Only one profile can.
  void watchLaunches();

  /// Records work that ends now, for `kernel` if that is not null.
  void addCompileStep(llvm::StringRef name, int64_t start,
                      mlir::Operation *kernel = nullptr);
  void addRemark(std::string where, std::string message);

  /// To stderr.
  void print(llvm::SourceMgr &sources) const;
  /// In the JSON format that Perfetto and Chrome open.
  llvm::Error writeTrace(llvm::StringRef path) const;

private:
  struct Totals {
    int64_t launches = 0;
    int64_t runTime = 0;
    int64_t compileTime = 0;
    llvm::StringRef engine = "-";
  };
  struct Event {
    /// These outlive the profile.
    llvm::StringRef name, category;
    int64_t start, end;
    uint64_t thread;
  };

  void addLaunch(const abi::Kernel &kernel, int64_t start, int64_t end);
  void addEvent(llvm::StringRef name, llvm::StringRef category, int64_t start,
                int64_t end);

  std::mutex mutex;
  bool keepsTrace;
  int64_t origin = now();
  int64_t runStart = origin;
  /// By name and place; the versions of a kernel count together.
  std::map<std::pair<std::string, std::string>, Totals> kernels;
  llvm::DenseMap<const abi::Kernel *, Totals *> launched;
  std::vector<std::pair<std::string, std::string>> remarks;
  std::vector<Event> events;
  int64_t numDroppedEvents = 0;
};

} // namespace heddle

#endif // HEDDLE_DRIVER_PROFILE_H
