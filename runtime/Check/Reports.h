// Counts faults by place, and leaves out those that follow from others.

#ifndef HEDDLE_RUNTIME_CHECK_REPORTS_H
#define HEDDLE_RUNTIME_CHECK_REPORTS_H

#include "Check/Agent.h"
#include "Check/Site.h"
#include "heddle/Runtime/Findings.h"

#include <map>
#include <set>

namespace heddle::runtime::check {

struct Fault {
  auto operator<=>(const Fault &) const = default;

  FaultKind kind;
  const Site *site;
  /// The other access, or the free.
  const Site *other = nullptr;
  /// Of the buffer.
  const Site *allocation = nullptr;
  /// The kernel, if a barrier that went wrong in it could be the cause.
  const char *kernel = nullptr;
};

class Reports {
public:
  /// Counts a fault. Returns the finding to fill in if it is the first such.
  Finding *add(const Fault &fault);

  /// A fault has left buffers from this site without all their data.
  void spoil(const Site *allocation) { spoiled.insert(allocation); }
  /// A copy has passed unwritten elements from one site's buffer to another's.
  void addFlow(const Site *from, const Site *to) { flows.emplace(from, to); }

  bool isEmpty() const { return findings.empty(); }
  std::vector<Finding> collect();

private:
  using Entry = std::pair<Fault, Finding>;

  std::vector<const Entry *> findCauses();

  std::deque<Entry> findings;
  std::map<Fault, Finding *> byFault;
  std::set<const Site *> spoiled;
  std::set<std::pair<const Site *, const Site *>> flows;
  bool hasSkippedLaunch = false;
};

/// Spells indices as "[2, 7]".
std::string spellIndices(std::span<const int64_t> indices);
/// Nothing if `origin` is not in a kernel.
std::optional<Finding::Thread> describeThread(const Origin &origin);
std::optional<Finding::Thread> describeThread(const Agent &agent);

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_REPORTS_H
