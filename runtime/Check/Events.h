// The events that checks listen to.

#ifndef HEDDLE_RUNTIME_CHECK_EVENTS_H
#define HEDDLE_RUNTIME_CHECK_EVENTS_H

#include "CPU/Collectives.h"
#include "Check/AtomicOrder.h"
#include "Check/Buffers.h"
#include "Check/Reports.h"

namespace heddle::runtime::check {

/// What all checks share.
struct World {
  Time getTime(Record record) const { return record & -timeline.tick; }
  const Site &getSite(Record record) const {
    return sites[(record & (timeline.tick - 1)) >> SiteShift];
  }

  std::vector<Site> sites;
  Timeline timeline;
  AtomicOrder atomics{timeline};
  Buffers buffers;
  Reports reports;
};

/// Of consecutive bytes. A free is a write to all of a buffer.
struct Access {
  bool has(int64_t flag) const { return flags & flag; }

  const Site &site;
  Agent &agent;
  /// Null if the memory is not known.
  Buffer *buffer;
  char *address;
  uint64_t offset;
  uint64_t bytes;
  /// As in the site, which has those of both sides of a copy.
  int64_t flags;
  /// What a plain store writes, or null.
  const void *value = nullptr;
  /// An earlier listener has reported it. One cause gives one report.
  bool isFaulty = false;
  /// To go ahead could do harm.
  bool isSkipped = false;
};

/// An index that is outside its dimension. Its Access follows.
struct Overrun {
  const Site &site;
  Agent &agent;
  Buffer *buffer;
  std::span<const int64_t> indices, sizes;
};

/// Threads that wait at the same barrier or collective.
struct Meeting {
  const Site &site;
  Block &block;
  std::span<const cpu::Request *const> requests;
};

struct LaunchAttempt {
  const Site &site;
  const abi::Kernel &kernel;
  const abi::LaunchShape &shape;
  bool isSkipped = false;
};

/// A check hides those of these that it needs. They are not virtual, since an
/// access is to take a few nanoseconds.
class Listener {
public:
  Listener(World &world) : world(world) {}

  void onAccess(Access &) {}
  void onOverrun(const Overrun &) {}
  /// Comes after the two accesses of a copy.
  void onCopy(const Access &to, const Access &from) {}
  void onMeeting(const Meeting &) {}
  void onLaunch(LaunchAttempt &) {}
  void onIndexOverflow(const Site &, const Agent &, int64_t value) {}

protected:
  /// Marks `access` as faulty, and counts it. Returns the finding if it is new,
  /// with a message such as "load of element [3]" for the caller to finish.
  Finding *report(FaultKind kind, Access &access, const Site *other = nullptr,
                  const char *kernel = nullptr);

  World &world;
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_EVENTS_H
