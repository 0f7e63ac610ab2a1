// The events that checks listen to.

#include "Check/Events.h"

namespace heddle::runtime::check {

Finding *Listener::report(FaultKind kind, Access &access, const Site *other,
                          const char *kernel) {
  access.isFaulty = true;
  Finding *finding = world.reports.add(
      {kind, &access.site, other, access.buffer->site, kernel});
  if (!finding)
    return nullptr;
  finding->place.message = access.site.text;
  finding->place.thread = describeThread(access.agent);
  if (!access.has(abi::Frees) && !access.isSkipped) {
    finding->element = access.buffer->getElement(access.offset);
    finding->place.message += " of element " + spellIndices(*finding->element);
  }
  return finding;
}

} // namespace heddle::runtime::check
