// uninitialized-read: a load of an element that nothing wrote.

#ifndef HEDDLE_RUNTIME_CHECK_LISTENERS_INITIALIZATION_H
#define HEDDLE_RUNTIME_CHECK_LISTENERS_INITIALIZATION_H

#include "Check/Events.h"

namespace heddle::runtime::check {

class Initialization : public Listener {
public:
  using Listener::Listener;

  [[gnu::always_inline]] void onAccess(Access &access) {
    Buffer *buffer = access.buffer;
    if (!buffer || buffer->written.isFull() || access.isSkipped)
      return;
    if (access.has(abi::NeedsValue) && !access.isFaulty &&
        !buffer->written.contains(access.offset, access.bytes)) [[unlikely]]
      onEarlyRead(access);
    if (access.has(abi::Writes) && !access.has(abi::Frees | abi::Copies))
      buffer->written.insert(access.offset, access.bytes);
  }
  void onCopy(const Access &to, const Access &from);

private:
  [[gnu::cold]] void onEarlyRead(Access access);
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_LISTENERS_INITIALIZATION_H
