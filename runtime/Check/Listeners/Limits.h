// invalid-launch and index-overflow: sizes and values past what a GPU takes.

#ifndef HEDDLE_RUNTIME_CHECK_LISTENERS_LIMITS_H
#define HEDDLE_RUNTIME_CHECK_LISTENERS_LIMITS_H

#include "Check/Events.h"

namespace heddle::runtime::check {

class Limits : public Listener {
public:
  using Listener::Listener;

  void onLaunch(LaunchAttempt &launch);
  void onIndexOverflow(const Site &site, const Agent &agent, int64_t value);
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_LISTENERS_LIMITS_H
