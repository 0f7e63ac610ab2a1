// Lets loads that cannot be faults go without their events.

#include "Check/Permits.h"

namespace heddle::runtime::check {

void Permits::consider(const Access &load) {
  const Buffer &buffer = *load.buffer;
  const Op &launch = *load.agent.op;
  if (load.isFaulty || !launch.isSerial)
    return;
  if (!buffer.has(abi::InWorkgroup)) {
    bool isReachable = buffer.has(abi::OnDevice) || launch.reachesHost ||
                       (buffer.registered && buffer.registered->isFull());
    if (!launch.isAlone || !isReachable ||
        std::ranges::count(targets, &buffer) ||
        buffer.history.latestWrite >= launch.clock.horizon)
      return;
  }
  abi::Permit &permit = table[load.site.number];
  if (!permit.count)
    granted.push_back(load.site.number);
  permit = {buffer.begin, buffer.size - load.bytes + 1};
}

void Permits::endBlock() {
  for (uint64_t site : granted)
    table[site] = {};
  granted.clear();
}

} // namespace heddle::runtime::check
