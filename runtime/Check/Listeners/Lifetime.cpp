// use-after-free: an access to a freed buffer.

#include "Check/Listeners/Lifetime.h"

#include "Check/Conflicts.h"

namespace heddle::runtime::check {

void Lifetime::onLateAccess(Access &access) {
  const Buffer &buffer = *access.buffer;
  const Site &free = *buffer.freedBy;
  const Agent &agent = access.agent;
  // Device work that no token orders against the free might as well have run
  // first, and gets the same report as if it had.
  if (!agent.isHost() && !access.has(abi::Frees) &&
      agent.relate(world.timeline, buffer.freedAt) == Relation::OtherOp) {
    access.isFaulty = true;
    return reportMissingWait(world.reports, buffer, access.offset,
                             {free, world.timeline.locate(buffer.freedAt)},
                             {access.site, agent.getOrigin()});
  }
  if (Finding *finding = report(FaultKind::UseAfterFree, access, &free)) {
    finding->place.message += " of a freed buffer";
    finding->others.push_back({free.where, "the buffer is freed here", {}});
    finding->advice = access.has(abi::Frees)
                          ? "free the buffer only once"
                          : "free the buffer after its last use";
  }
}

} // namespace heddle::runtime::check
