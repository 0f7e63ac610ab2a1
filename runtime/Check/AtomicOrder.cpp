// The order that atomics add, as acquire-release operations.

#include "Check/AtomicOrder.h"

#include "Check/Site.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

namespace heddle::runtime::check {

/// Bounds the memory, at about 100 MB.
static constexpr size_t kMaxReleases = 800'000;

void AtomicOrder::clear() {
  if (log.empty())
    return;
  firstNode += log.size();
  log.clear();
  releases.clear();
  known = {};
  forgotten = timeline.getNext();
}

AtomicOrder::Node AtomicOrder::append(Position position, Node first,
                                      Node second) {
  log.push_back({position, {first, second}, timeline.getNext()});
  return firstNode + log.size() - 1;
}

void AtomicOrder::add(Agent &agent, const void *address, const Site &site,
                      bool isInWorkgroup) {
  if (log.size() >= kMaxReleases)
    clear();
  Node &last = (isInWorkgroup ? agent.block->releases : releases)[address];
  // A thread that polls has nothing new to release.
  if (agent.releasedAt != address || last < firstNode)
    last = append(agent, last, agent.acquired);
  if (site.has(abi::Acquires))
    agent.acquired = last;
  agent.releasedAt = address;
}

void AtomicOrder::share(std::span<Agent> agents) {
  std::vector<Node> nodes;
  for (const Agent &agent : agents)
    if (agent.acquired && (nodes.empty() || nodes.back() != agent.acquired))
      nodes.push_back(agent.acquired);
  if (nodes.empty())
    return;
  std::ranges::sort(nodes);
  Node all = nodes.front();
  for (Node node : nodes)
    if (node != all)
      all = node >= firstNode && std::ranges::count(get(node).sources, all)
                ? node
                : append({}, all, node);
  for (Agent &agent : agents)
    agent.acquired = all;
}

bool AtomicOrder::leadsTo(Node from, Node to) {
  std::set<Node> frontier = {to};
  while (!frontier.empty() && *frontier.rbegin() > from) {
    Node node = frontier.extract(std::prev(frontier.end())).value();
    frontier.insert(std::begin(get(node).sources), std::end(get(node).sources));
    if (frontier.contains(from))
      return true;
  }
  return from == to;
}

/// In place of a thread's number.
static constexpr int64_t kWholeBlock = -1;

void AtomicOrder::learn(const Position &position) {
  if (position.now < timeline.settled)
    return;
  Origin origin = timeline.locate(position.now);
  auto raise = [&](int64_t thread, Time bound) {
    Time &entry = known.bounds[{origin.op, origin.block, thread}];
    entry = std::max(entry, bound);
  };
  raise(kWholeBlock, position.blockMet);
  raise(origin.thread, position.now + 1);
  if (std::exchange(known.lastOp, origin.op) != origin.op) {
    Clock before = origin.op->clock;
    --before.chains[origin.op->chain];
    known.earlierOps.join(before);
  }
}

bool AtomicOrder::isKnown(Time then, const Origin &origin) const {
  return known.earlierOps.covers(*origin.op) ||
         std::ranges::any_of(
             std::array{kWholeBlock, origin.thread}, [&](int64_t thread) {
               auto found =
                   known.bounds.find({origin.op, origin.block, thread});
               return found != known.bounds.end() && then < found->second;
             });
}

bool AtomicOrder::search(Time then, Node root) {
  if (then < forgotten)
    return true;
  if (root < firstNode)
    return false;
  if (root != known.root) {
    if (known.root < firstNode || !leadsTo(known.root, root)) {
      uint64_t visit = known.visit + 1;
      known = {};
      known.visit = visit;
    }
    known.root = root;
    known.frontier.push(root);
  }

  Origin origin = timeline.locate(then);
  while (!isKnown(then, origin)) {
    if (known.frontier.empty() || get(known.frontier.top()).bound <= then)
      return false;
    Release &release = get(known.frontier.top());
    known.frontier.pop();
    if (std::exchange(release.visit, known.visit) == known.visit)
      continue;
    learn(release.position);
    for (Node source : release.sources)
      if (source >= firstNode)
        known.frontier.push(source);
  }
  return true;
}

} // namespace heddle::runtime::check
