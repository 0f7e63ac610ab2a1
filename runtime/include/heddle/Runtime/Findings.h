// What `heddle check` found, for the program that hosts the run.

#ifndef HEDDLE_RUNTIME_FINDINGS_H
#define HEDDLE_RUNTIME_FINDINGS_H

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace heddle {

enum class FaultKind : uint8_t {
  OutOfBounds,
  UseAfterFree,
  UninitializedRead,
  DataRace,
  MissingWait,
  BarrierDivergence,
  InactiveLane,
  UnregisteredHostMemory,
  HostAccessToDeviceMemory,
  InvalidLaunch,
  IndexOverflow,
};

/// One kind of fault at one place. The details are those of its first time.
struct Finding {
  struct Thread {
    std::string kernel;
    std::array<int64_t, 3> blockId, threadId;
  };
  /// A "FILE:LINE:COL" with what happened there, and in which thread if any.
  struct Place {
    std::string where;
    std::string message;
    std::optional<Thread> thread;
  };
  struct Buffer {
    std::string type;
    std::string where;
  };

  FaultKind kind;
  Place place;
  int64_t count = 0;
  std::optional<Buffer> buffer;
  std::optional<std::vector<int64_t>> element;
  /// The other accesses, or the free.
  std::vector<Place> others;
  std::string advice;
};

/// In the order of their first times. Call it once the run has ended or failed.
__attribute__((visibility("default"))) std::vector<Finding> collectFindings();

} // namespace heddle

#endif // HEDDLE_RUNTIME_FINDINGS_H
