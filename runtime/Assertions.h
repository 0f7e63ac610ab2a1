// Reports the failed assertions of a kernel.

#ifndef HEDDLE_RUNTIME_ASSERTIONS_H
#define HEDDLE_RUNTIME_ASSERTIONS_H

#include <array>
#include <cstdint>
#include <span>

namespace heddle::runtime {

struct FailedAssertion {
  const char *where;
  const char *origin;
  const char *message;
  std::array<int64_t, 3> block;
  std::array<int64_t, 3> thread;
};

/// Ends the run at the first, with a note for each.
[[noreturn]] void reportAssertions(const char *kernel,
                                   std::span<const FailedAssertion> failures);

/// Drops those that this thread has recorded.
void forgetAssertions();

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_ASSERTIONS_H
