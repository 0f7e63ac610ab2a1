// Lets loads that cannot be faults go without their events.

#ifndef HEDDLE_RUNTIME_CHECK_PERMITS_H
#define HEDDLE_RUNTIME_CHECK_PERMITS_H

#include "Check/Events.h"

namespace heddle::runtime::check {

/// Most accesses of most kernels are loads of data that stays as it is.
class Permits {
public:
  /// Before a launch that may write to `buffer`.
  void addTarget(const Buffer *buffer) { targets.push_back(buffer); }
  /// After a load from a Quiet site and a fully written buffer, with nothing
  /// running beside its kernel.
  void consider(const Access &load);
  void endBlock();
  void endLaunch() { targets.clear(); }

  abi::Permit *table = nullptr;

private:
  std::vector<const Buffer *> targets;
  std::vector<uint64_t> granted;
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_PERMITS_H
