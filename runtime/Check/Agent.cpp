// Those who access memory, and the order that barriers and tokens give them.

#include "Check/Agent.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace heddle::runtime::check {

Relation Agent::relateToDistant(const Timeline &timeline, Time then) const {
  Origin origin = timeline.locate(then);
  if (origin.op != op)
    return op->clock.covers(*origin.op) ? Relation::Ordered : Relation::OtherOp;
  if (block && origin.block != block->number)
    return Relation::OtherBlock;
  return follows(then, origin.thread) ? Relation::Ordered : Relation::SameBlock;
}

Origin Agent::getOrigin() const {
  return {op, block ? block->number : 0, thread};
}

void Block::begin(Timeline &timeline, Op &launch, int64_t newNumber) {
  op = &launch;
  number = newNumber;
  timeline.assign(launch, number);
  start = ownSince = timeline.getNext();
  siblingsSince = timeline.getOpStart();
  threadMask = (launch.rowThreads - 1) * timeline.tick;
  threadShift = std::countr_zero(timeline.tick);
  hasDiverged = false;
  if (!releases.empty())
    releases.clear();

  Agent fresh;
  fresh.op = op;
  fresh.block = this;
  threads.assign(launch.numAgents, fresh);
  for (int64_t thread = 0; Agent &agent : threads)
    agent.thread = thread++;
  passBarrier(timeline);
}

void Block::resume(Timeline &timeline) {
  if (timeline.isAssigned(*op, number))
    return;
  // Only once it takes a row, or polling would fill the timeline.
  siblingsSince = ownSince = UINT64_MAX;
}

Time Block::getRow(Timeline &timeline, size_t row) {
  if (row == rows.size()) {
    if (ownSince == UINT64_MAX) {
      timeline.assign(*op, number);
      siblingsSince = ownSince = timeline.getNext();
    }
    rows.push_back(timeline.takeRow());
  }
  return rows[row];
}

void Block::advance(Timeline &timeline, Agent &agent) {
  agent.now = getRow(timeline, ++agent.row) + agent.thread * timeline.tick;
  agent.releasedAt = nullptr;
}

void Block::passBarrier(Timeline &timeline) {
  rows.clear();
  Time met = getRow(timeline, 0);
  for (Time now = met; Agent &agent : threads) {
    agent.row = 0;
    agent.now = std::exchange(now, now + timeline.tick);
    agent.blockMet = met;
    agent.releasedAt = nullptr;
  }
}

std::span<Agent> Block::getSubgroup(int64_t thread) {
  auto rest = getThreads().subspan(thread & -abi::kSubgroupSize);
  return rest.first(std::min<size_t>(rest.size(), abi::kSubgroupSize));
}

} // namespace heddle::runtime::check
