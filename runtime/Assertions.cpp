// Reports failed assertions of the host and of kernels.

#include "Assertions.h"

#include "Activity.h"
#include "Diagnostics.h"

#include <cinttypes>
#include <vector>

using namespace heddle;
using namespace heddle::runtime;

/// A block stays on one OS thread, so a subgroup's failures meet here.
static thread_local std::vector<FailedAssertion> failures;

void heddle::runtime::reportAssertions(
    const char *kernel, std::span<const FailedAssertion> failures) {
  beginError(failures.front().where, "assertion failed in kernel '%s': %s",
             kernel, failures.front().message);
  for (const FailedAssertion &failure : failures)
    addNote(failure.where,
            "%s: block: [%" PRId64 ",%" PRId64 ",%" PRId64 "], thread: "
            "[%" PRId64 ",%" PRId64 ",%" PRId64 "] Assertion `%s` failed.",
            failure.origin, failure.block[0], failure.block[1],
            failure.block[2], failure.thread[0], failure.thread[1],
            failure.thread[2], failure.message);
  endError();
}

void heddle::runtime::forgetAssertions() { failures.clear(); }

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
  const int64_t *sizes = activity.context->shape.block;
  auto getSubgroup = [&](const FailedAssertion &failure) {
    auto [x, y, z] = failure.thread;
    return std::pair(failure.block, (x + sizes[0] * (y + sizes[1] * z)) /
                                        activity.kernel->subgroupSize);
  };
  std::erase_if(failures, [&, first = getSubgroup(failures.front())](
                              const FailedAssertion &failure) {
    return getSubgroup(failure) != first;
  });
  reportAssertions(activity.kernel->name, failures);
}
