// Those who access memory, and the order that barriers and tokens give them.

#ifndef HEDDLE_RUNTIME_CHECK_AGENT_H
#define HEDDLE_RUNTIME_CHECK_AGENT_H

#include "Check/Timeline.h"

#include <span>
#include <unordered_map>
#include <vector>

namespace heddle::runtime::check {

struct Block;
struct Site;

/// Where a thread stands, and up to when it has met the others.
struct Position {
  /// Whether the work at `then` of `thread`, in the same block, comes first.
  bool follows(Time then, int64_t thread) const {
    return then < blockMet || (thread == this->thread && then <= now);
  }

  Time now = 0;
  Time blockMet = 0;
  int64_t thread = 0;
};

/// How earlier work stands to an agent's own, if atomics are left aside.
enum class Relation : uint8_t { Ordered, SameBlock, OtherBlock, OtherOp };

/// A thread of a kernel, a host thread, or the device as it copies or frees.
struct Agent : Position {
  Relation relate(const Timeline &timeline, Time then) const;
  Origin getOrigin() const;
  bool isHost() const { return op->kind == Op::Host; }

  Op *op = nullptr;
  /// Null outside kernels.
  Block *block = nullptr;
  /// Which of the block's rows `now` is in.
  size_t row = 0;
  /// The collective that it is on its way to, or null.
  Site *arrival = nullptr;

  // For AtomicOrder.
  uint64_t acquired = 0;
  /// If `now` is released already, the address of the atomic that did it.
  const void *releasedAt = nullptr;

private:
  Relation relateToDistant(const Timeline &timeline, Time then) const;
};

/// The threads of a running block.
struct Block {
  void begin(Timeline &timeline, Op &launch, int64_t number);
  /// Call it when other blocks or ops may have run since this one did.
  void resume(Timeline &timeline);
  /// Gives `agent` a new time, which nothing that it released covers.
  void advance(Timeline &timeline, Agent &agent);
  void passBarrier(Timeline &timeline);
  std::span<Agent> getThreads() { return {threads.data(), op->numThreads}; }
  std::span<Agent> getSubgroup(int64_t thread);

  Op *op = nullptr;
  int64_t number = 0;
  Time start = 0;
  /// All times from here on are its own.
  Time ownSince = 0;
  /// All times from here to `ownSince` are of other blocks of its launch.
  Time siblingsSince = 0;
  /// The bits of a time that give its thread.
  Time threadMask = 0;
  int threadShift = 0;
  /// See Op::numAgents.
  std::vector<Agent> threads;
  /// Whether not all of its threads have reached some barrier.
  bool hasDiverged = false;
  /// For AtomicOrder: the last release of each address in workgroup memory.
  std::unordered_map<const void *, uint64_t> releases;

private:
  /// The first time of a row, which is taken if it is the next one.
  Time getRow(Timeline &timeline, size_t row);

  /// Those since the last barrier.
  std::vector<Time> rows;
};

inline Relation Agent::relate(const Timeline &timeline, Time then) const {
  if (then < op->clock.horizon)
    return Relation::Ordered;
  if (!block || then < block->siblingsSince)
    return relateToDistant(timeline, then);
  if (then < block->ownSince)
    return Relation::OtherBlock;
  return follows(then, (then & block->threadMask) >> block->threadShift)
             ? Relation::Ordered
             : Relation::SameBlock;
}

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_AGENT_H
