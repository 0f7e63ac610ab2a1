// Numbers what threads and host ops do, and orders whole ops by their tokens.

#ifndef HEDDLE_RUNTIME_CHECK_TIMELINE_H
#define HEDDLE_RUNTIME_CHECK_TIMELINE_H

#include "heddle/Runtime/Abi.h"

#include <boost/container/flat_map.hpp>
#include <deque>
#include <memory>

namespace heddle::runtime::check {

/// Names one stretch of one thread's work, between points where it meets
/// others. Times are multiples of Timeline::tick, which leaves their low bits
/// for a record of an access. Zero is before everything.
using Time = uint64_t;

struct Op;

/// A set of ops that is closed under "happens before". Each op extends a chain
/// of earlier ones, so this is a vector clock over chains.
struct Clock {
  bool covers(const Op &op) const;
  bool covers(const Clock &other) const;
  void join(const Clock &other);

  /// All ops with lower numbers are in the set.
  uint64_t prefix = 0;
  /// For each chain, the number up to which its ops are, if past the prefix.
  boost::container::flat_map<uint64_t, uint64_t> chains;
  /// All earlier times belong to ops in the set.
  Time horizon = 0;
};

/// A launch, a transfer, a free, or a stretch of host code.
struct Op : std::enable_shared_from_this<Op> {
  enum Kind : uint8_t { Host, Transfer, Launch };

  Kind kind = Host;
  /// From 1, in the order of issue. A chain has the number of its first op.
  uint64_t number = 0;
  uint64_t chain = 0;
  /// The ops before it, and itself.
  Clock clock;

  // Of a launch.
  const char *kernel = nullptr;
  abi::LaunchShape shape = {};
  uint64_t numThreads = 1;
  /// The threads, then one for each subgroup if there are matrix ops.
  uint64_t numAgents = 1;
  /// The same, up to a power of two.
  uint64_t rowThreads = 1;
  bool reachesHost = false;
  /// Whether its atomics can order anything.
  bool tracksAtomics = false;
  /// Whether each block ends before the next one starts.
  bool isSerial = true;
  /// Whether threads take turns between barriers.
  bool interleavesThreads = false;
  /// Whether all that comes after its start also comes after its end.
  bool isAlone = false;
};

/// Whose work a time stands for.
struct Origin {
  Op *op;
  int64_t block;
  int64_t thread;
};

/// Hands out times in rows, with one time for each thread of a block.
class Timeline {
public:
  /// Makes `op`, whose clock holds the ops before it, the next of some chain.
  void place(Op &op);
  /// Moves the clock's prefix and horizon as far as they go.
  void extend(Clock &clock) const;

  /// The next rows go to `block` of `op`.
  void assign(Op &op, int64_t block);
  bool isAssigned(const Op &op, int64_t block) const;
  /// Saves room once a block has ended.
  void compact();
  /// Returns the first time of a new row.
  Time takeRow();
  Time getNext() const { return next; }
  /// From when on all times have gone to the op that has them now.
  Time getOpStart() const { return opStart; }

  /// `time` is not settled.
  Origin locate(Time time) const;
  /// Forgets what is before `clock`, since all that is to come will follow it.
  void settle(const Clock &clock);

  /// Leaves room for a record to count back a few ticks from any time.
  void setTick(Time newTick) {
    tick = newTick;
    next = settled = 8 * tick;
  }
  Time tick = 0;
  Time settled = 0;

private:
  /// Consecutive blocks of an op, which took equally many times.
  struct Run {
    Time first;
    std::shared_ptr<Op> op;
    int64_t firstBlock;
    Time timesPerBlock = UINT64_MAX;
  };

  /// The run that holds `time`, or else the first one.
  std::deque<Run>::const_iterator find(Time time) const;

  std::deque<Run> runs;
  struct Link {
    uint64_t chain;
    bool isLast = true;
  };
  /// One for each op from `firstLinked` on.
  std::deque<Link> links;
  uint64_t firstLinked = 1;
  Time next = 0;
  Time opStart = 0;
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_TIMELINE_H
