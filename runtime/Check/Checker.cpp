// The state of a checked run, and who may use it when.

#include "Check/Checker.h"

#include "Diagnostics.h"

namespace heddle::runtime::check {

HostThread &Checker::getHost() {
  if (!hostThread) {
    hostThread = &hosts.emplace_back(std::make_shared<Op>());
    hostThread->op->clock.horizon = timeline.settled;
    hostThread->agent.op = hostThread->op.get();
  }
  return *hostThread;
}

Clock &Checker::renewHost() {
  HostThread &host = getHost();
  ++progress;
  if (host.agent.now) {
    Clock clock = host.op->clock;
    host.op = std::make_shared<Op>();
    host.op->clock = std::move(clock);
    host.agent = {};
    host.agent.op = host.op.get();
  }
  return host.op->clock;
}

void Checker::start(Agent &agent, Op &op) {
  timeline.assign(op, 0);
  agent.op = &op;
  agent.now = timeline.takeRow();
}

void Turn::takeForHost() {
  lock = std::unique_lock(checker->mutex);
  HostThread &host = checker->getHost();
  if (checker->isConcurrent && !host.agent.now) {
    checker->timeline.place(*host.op);
    checker->start(host.agent, *host.op);
  }
  agent = &host.agent;
}

} // namespace heddle::runtime::check

using namespace heddle;
using namespace heddle::runtime::check;

void heddleCheckBegin(const abi::Site *sites, abi::Permit *permits,
                      int64_t numSites, const char *strings,
                      int64_t programFlags) {
  checker = new Checker;
  for (const abi::Site &site : std::span(sites, numSites))
    checker->sites.push_back({strings + site.where, strings + site.text,
                              site.size, site.flags, site.source, site.sources,
                              checker->sites.size(), &checker->buffers.none});
  checker->timeline.setTick(std::bit_ceil<Time>(numSites) << SiteShift);
  checker->permits.table = permits;
  checker->programFlags = programFlags;
  checker->isConcurrent = programFlags & abi::HasTasks;
}

std::vector<Finding> heddle::collectFindings() {
  return checker ? checker->reports.collect() : std::vector<Finding>();
}
