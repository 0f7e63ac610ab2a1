// unregistered-host-memory and host-access-to-device-memory.

#ifndef HEDDLE_RUNTIME_CHECK_LISTENERS_PLACEMENT_H
#define HEDDLE_RUNTIME_CHECK_LISTENERS_PLACEMENT_H

#include "Check/Events.h"

namespace heddle::runtime::check {

class Placement : public Listener {
public:
  using Listener::Listener;

  [[gnu::always_inline]] void onAccess(Access &access) {
    if (access.buffer && !access.isFaulty && !isReachable(access)) [[unlikely]]
      onForeignAccess(access);
  }

private:
  static bool isReachable(const Access &access) {
    const Buffer &buffer = *access.buffer;
    if (!access.agent.block)
      return buffer.has(abi::OnHost) || !access.agent.isHost();
    return buffer.has(abi::OnDevice) || access.agent.op->reachesHost ||
           (buffer.registered &&
            buffer.registered->contains(access.offset, access.bytes));
  }

  [[gnu::cold]] void onForeignAccess(Access &access);
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_LISTENERS_PLACEMENT_H
