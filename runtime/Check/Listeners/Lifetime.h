// use-after-free: an access to a freed buffer.

#ifndef HEDDLE_RUNTIME_CHECK_LISTENERS_LIFETIME_H
#define HEDDLE_RUNTIME_CHECK_LISTENERS_LIFETIME_H

#include "Check/Events.h"

namespace heddle::runtime::check {

class Lifetime : public Listener {
public:
  using Listener::Listener;

  [[gnu::always_inline]] void onAccess(Access &access) {
    if (access.buffer && access.buffer->freedBy && !access.isFaulty)
        [[unlikely]]
      onLateAccess(access);
  }

private:
  [[gnu::cold]] void onLateAccess(Access &access);
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_LISTENERS_LIFETIME_H
