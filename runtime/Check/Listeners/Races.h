// data-race and missing-wait: conflicting accesses that nothing orders.

#ifndef HEDDLE_RUNTIME_CHECK_LISTENERS_RACES_H
#define HEDDLE_RUNTIME_CHECK_LISTENERS_RACES_H

#include "Check/Events.h"

namespace heddle::runtime::check {

class Races : public Listener {
public:
  using Listener::Listener;

  [[gnu::always_inline]] void onAccess(Access &access) {
    if (!access.buffer || access.isFaulty || access.buffer->has(abi::Private))
      return;
    History &history = access.buffer->history;
    const Agent &agent = access.agent;
    if (!history.spans.empty()) [[unlikely]]
      reviewSpans(access);
    if (access.has(abi::Writes))
      history.latestWrite = std::max(history.latestWrite, agent.now);
    // The host keeps no records while nothing can run beside it.
    if (!agent.now && history.latest < agent.op->clock.horizon)
      return;
    if (!agent.block || access.bytes != History::kCellBytes ||
        access.offset % History::kCellBytes != 0 || access.has(abi::Frees) ||
        history.layers.empty())
      return onAnyAccess(access);

    history.latest = std::max(history.latest, agent.now);
    uint64_t cell = access.offset / History::kCellBytes;
    Record &first = history.layers.front().get<Record>()[cell];
    Record mine = getRecord(access) | ByteMask;
    if (isVacant(first, getDead(access))) {
      first = mine;
      return;
    }
    // The other common case of updateCell: a load after just one other load.
    constexpr Record kFlags = (Record{1} << SiteShift) - 1;
    if (((first | mine) & kFlags) == ByteMask &&
        (first & ByteMask) == ByteMask &&
        isFinal(agent, agent.relate(world.timeline, world.getTime(first))))
      return;
    Visit visit = prepare(access);
    updateCell(visit, cell, ByteMask);
  }

private:
  /// One access, on its way through its cells.
  struct Visit {
    /// Whether it writes what is there already.
    bool keepsValue();

    Access &access;
    /// Without a mask.
    Record record;
    /// All that is to come follows the times before this.
    Time dead;
    bool isKept = true;
    std::optional<bool> isSameValue = std::nullopt;
    const Site *lastReported = nullptr;
  };

  static Record getRecord(const Access &access) {
    return access.agent.now | access.site.number << SiteShift |
           (access.flags & (abi::Writes | abi::Atomic)) << KindShift;
  }
  Time getDead(const Access &access) const {
    return access.buffer->has(abi::InWorkgroup) && access.agent.block
               ? access.agent.blockMet
               : world.timeline.settled;
  }
  Visit prepare(Access &access) const {
    return {access, getRecord(access), getDead(access)};
  }
  /// Whether all that will ever follow such an earlier access follows the
  /// agent's too.
  static bool isFinal(const Agent &agent, Relation relation) {
    const Op &op = *agent.op;
    return op.isSerial && !op.tracksAtomics &&
           (relation == Relation::OtherBlock ||
            (relation == Relation::SameBlock && !op.interleavesThreads));
  }
  static bool isVacant(Record first, Time dead) {
    return first < dead && !(first & (HasMore | IsStepped));
  }

  void onAnyAccess(Access &access);
  void updateCell(Visit &visit, uint64_t cell, Record mask);
  bool keepAsSpan(const Visit &visit);
  void reviewSpans(Access &access);
  [[gnu::cold]] void onConflict(Visit &visit, uint64_t offset, Record earlier);
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_LISTENERS_RACES_H
