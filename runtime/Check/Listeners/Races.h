// data-race and missing-wait: conflicting accesses that nothing orders.

#ifndef HEDDLE_RUNTIME_CHECK_LISTENERS_RACES_H
#define HEDDLE_RUNTIME_CHECK_LISTENERS_RACES_H

#include "Check/Events.h"

namespace heddle::runtime::check {

class Races : public Listener {
public:
  using Listener::Listener;

  void onAccess(Access &access) {
    if (!access.buffer || access.isFaulty || access.buffer->has(abi::Private))
      return;
    History &history = access.buffer->history;
    const Agent &agent = access.agent;
    if (!history.spans.empty()) [[unlikely]]
      reviewSpans(access);
    // The host keeps no records while nothing can run beside it.
    if (!agent.now && history.latest < agent.op->clock.horizon)
      return;
    if (!agent.block || access.has(abi::Frees) || history.layers.empty())
        [[unlikely]]
      return onAnyAccess(access);

    Visit visit = prepare(access);
    history.latest = std::max(history.latest, agent.now);
    visitCells(visit);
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

  Visit prepare(Access &access) const {
    const Agent &agent = access.agent;
    return {access,
            agent.now | access.site.number << SiteShift |
                (access.flags & (abi::Writes | abi::Atomic)) << KindShift,
            access.buffer->has(abi::InWorkgroup) && agent.block
                ? agent.blockMet
                : world.timeline.settled};
  }

  /// Calls `visit` with each cell of the bytes, and their mask in it.
  static void forEachCell(uint64_t offset, uint64_t bytes, auto visit) {
    constexpr uint64_t kBytes = History::kCellBytes;
    for (uint64_t end = offset + bytes; offset < end;) {
      uint64_t count = std::min(end - offset, kBytes - offset % kBytes);
      visit(offset / kBytes, Record{ByteMask} >> (kBytes - count)
                                                     << offset % kBytes);
      offset += count;
    }
  }

  void visitCells(Visit &visit) {
    const Access &access = visit.access;
    auto *first = access.buffer->history.layers.front().get<Record>();
    forEachCell(access.offset, access.bytes, [&](uint64_t cell, Record mask) {
      if (first[cell] >= visit.dead || (first[cell] & (HasMore | IsStepped)))
        updateCell(visit, cell, mask);
      else if (visit.isKept)
        first[cell] = visit.record | mask;
    });
  }

  void onAnyAccess(Access &access);
  void updateCell(Visit &visit, uint64_t cell, Record mask);
  bool keepAsSpan(const Visit &visit);
  void reviewSpans(Access &access);
  [[gnu::cold]] void onConflict(Visit &visit, uint64_t offset, Record earlier);
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_LISTENERS_RACES_H
