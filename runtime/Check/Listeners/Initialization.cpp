// uninitialized-read: a load of an element that nothing wrote.

#include "Check/Listeners/Initialization.h"

namespace heddle::runtime::check {

// On a copy of the access, which stays open to the race check: the write may be
// yet to come.
void Initialization::onEarlyRead(Access access) {
  Finding *finding = report(FaultKind::UninitializedRead, access, nullptr,
                            access.agent.op->kernel);
  if (!finding)
    return;
  finding->place.message += ", which nothing has written";
  finding->advice = access.buffer->has(abi::InWorkgroup)
                        ? "write the element in each block, before a barrier"
                        : "write the element first: a new buffer is not zeroed";
}

void Initialization::onCopy(const Access &to, const Access &from) {
  if (!to.buffer || to.buffer->freedBy)
    return;
  if (!from.buffer || from.buffer->written.contains(from.offset, from.bytes))
    return to.buffer->written.insert(to.offset, to.bytes);
  to.buffer->written.copy(to.offset, from.buffer->written, from.offset,
                          to.bytes);
  world.reports.addFlow(from.buffer->site, to.buffer->site);
}

} // namespace heddle::runtime::check
