// Reports failed assertions of the host and of kernels.

#include "Activity.h"
#include "Diagnostics.h"

#include <array>
#include <cinttypes>
#include <vector>

using namespace heddle;
using namespace heddle::runtime;

namespace {

struct Failure {
  const char *where;
  const char *origin;
  const char *message;
  std::array<int64_t, 3> block;
  std::array<int64_t, 3> thread;

  int64_t subgroup(const abi::LaunchShape &shape) const {
    return (thread[0] +
            shape.block[0] * (thread[1] + shape.block[1] * thread[2])) /
           abi::kSubgroupSize;
  }
};

/// A block stays on one OS thread, so a subgroup's failures meet here.
thread_local std::vector<Failure> failures;

} // namespace

void heddleHostAssertFailed(const char *where, const char *message) {
  fail(where, "assertion failed: %s", message);
}

void heddleAssertFailed(const char *where, const char *origin,
                        const char *message, int64_t blockX, int64_t blockY,
                        int64_t blockZ, int64_t threadX, int64_t threadY,
                        int64_t threadZ) {
  failures.push_back({where,
                      origin,
                      message,
                      {blockX, blockY, blockZ},
                      {threadX, threadY, threadZ}});
}

void heddleAssertExit() {
  const Occupation &activity = Activity::current;
  const abi::LaunchShape &shape = activity.context->shape;
  const Failure &first = failures.front();
  beginError(first.where, "assertion failed in kernel '%s': %s",
             activity.kernel->name, first.message);
  for (const Failure &failure : failures) {
    if (failure.block != first.block ||
        failure.subgroup(shape) != first.subgroup(shape))
      continue;
    addNote(failure.where,
            "%s: block: [%" PRId64 ",%" PRId64 ",%" PRId64 "], thread: "
            "[%" PRId64 ",%" PRId64 ",%" PRId64 "] Assertion `%s` failed.",
            failure.origin, failure.block[0], failure.block[1],
            failure.block[2], failure.thread[0], failure.thread[1],
            failure.thread[2], failure.message);
  }
  endError();
}
