// out-of-bounds: an access outside a dimension, or outside its buffer.

#include "Check/Listeners/Bounds.h"

#include "Arguments.h"

namespace heddle::runtime::check {

void Bounds::onStrayAccess(Access &access) {
  const Buffer &buffer = *access.buffer;
  if (access.has(abi::Writes))
    world.reports.spoil(buffer.site);
  access.isSkipped =
      access.offset > buffer.size || access.bytes > buffer.size - access.offset;
  if (access.isFaulty)
    return;
  if (Finding *finding = report(FaultKind::OutOfBounds, access)) {
    finding->place.message +=
        " of " + std::to_string(access.bytes) + " bytes at byte " +
        std::to_string(static_cast<int64_t>(access.offset)) +
        " is outside its buffer, which has " + std::to_string(buffer.size);
    finding->advice =
        "stay within the buffer, however large a view or a cast makes it seem";
  }
}

void Bounds::onOverrun(const Overrun &overrun) {
  const Site *allocation = overrun.buffer ? overrun.buffer->site : nullptr;
  if (overrun.site.has(abi::Writes))
    world.reports.spoil(allocation);
  Finding *finding = world.reports.add(
      {FaultKind::OutOfBounds, &overrun.site, nullptr, allocation});
  if (!finding)
    return;
  finding->element.emplace(overrun.indices.begin(), overrun.indices.end());
  finding->place.thread = describeThread(overrun.agent);
  finding->place.message = overrun.site.text +
                           (" of element " + spellIndices(overrun.indices)) +
                           " is outside a memref of " + spell(overrun.sizes);
  finding->advice =
      "keep each index below the size of its dimension, or guard the access";
}

} // namespace heddle::runtime::check
