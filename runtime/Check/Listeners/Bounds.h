// out-of-bounds: an access outside a dimension, or outside its buffer.

#ifndef HEDDLE_RUNTIME_CHECK_LISTENERS_BOUNDS_H
#define HEDDLE_RUNTIME_CHECK_LISTENERS_BOUNDS_H

#include "Check/Events.h"

namespace heddle::runtime::check {

class Bounds : public Listener {
public:
  using Listener::Listener;

  [[gnu::always_inline]] void onAccess(Access &access) {
    const Buffer *buffer = access.buffer;
    if (!buffer)
      access.isSkipped = access.isFaulty;
    else if (access.isFaulty || access.offset > buffer->size ||
             access.bytes > buffer->size - access.offset) [[unlikely]]
      onStrayAccess(access);
  }
  void onOverrun(const Overrun &overrun);

private:
  [[gnu::cold]] void onStrayAccess(Access &access);
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_LISTENERS_BOUNDS_H
