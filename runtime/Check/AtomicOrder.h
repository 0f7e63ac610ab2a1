// The order that atomics add, as acquire-release operations.

#ifndef HEDDLE_RUNTIME_CHECK_ATOMICORDER_H
#define HEDDLE_RUNTIME_CHECK_ATOMICORDER_H

#include "Check/Agent.h"

#include <map>
#include <queue>

namespace heddle::runtime::check {

/// Vector clocks over millions of threads would be too large to pass around. So
/// this keeps the graph of releases, and searches it only for a pair of
/// accesses that nothing else orders. What one search learns serves the next.
class AtomicOrder {
public:
  explicit AtomicOrder(Timeline &timeline) : timeline(timeline) {}

  /// After `agent`'s atomic at `address`.
  void add(Agent &agent, const void *address, const Site &site,
           bool isInWorkgroup);
  /// Gives each of `agents` what any of them has acquired.
  void share(std::span<Agent> agents);
  /// Whether atomics put `then` before what `agent` does now.
  bool orders(Time then, const Agent &agent) {
    return agent.acquired && search(then, agent.acquired);
  }
  /// Call it when no thread is left that has acquired anything.
  void clear();

private:
  /// Nodes are numbered from 1, in order.
  using Node = uint64_t;

  struct Release {
    /// Of the thread that made it; all zero if it only joins two others.
    Position position;
    Node sources[2];
    /// It leads only to earlier times.
    Time bound;
    uint64_t visit = 0;
  };

  /// A vector clock for the nodes that lead to `root`, as far as they are
  /// visited.
  struct Knowledge {
    using Key = std::tuple<const Op *, int64_t, int64_t>;

    Node root = 0;
    uint64_t visit = 0;
    std::priority_queue<Node> frontier;
    Clock earlierOps;
    const Op *lastOp = nullptr;
    /// Exclusive bounds, by op, block and thread.
    std::map<Key, Time> bounds;
  };

  Node append(Position position, Node first, Node second);
  Release &get(Node node) { return log[node - firstNode]; }
  bool leadsTo(Node from, Node to);
  void learn(const Position &position);
  bool isKnown(Time then, const Origin &origin) const;
  bool search(Time then, Node root);

  Timeline &timeline;
  std::deque<Release> log;
  Node firstNode = 1;
  /// Order is assumed for times before this, whose releases are forgotten.
  Time forgotten = 0;
  /// The last release of each address outside workgroup memory.
  std::unordered_map<const void *, Node> releases;
  Knowledge known;
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_ATOMICORDER_H
