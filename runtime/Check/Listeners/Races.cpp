// data-race and missing-wait: conflicting accesses that nothing orders.

#include "Check/Listeners/Races.h"

#include "Check/Cell.h"
#include "Check/Conflicts.h"

#include <cstring>
#include <utility>

namespace heddle::runtime::check {

/// A copy of so many bytes stays out of the cells until some op may race with
/// it.
static constexpr uint64_t kLeastSpanBytes = 256;
static constexpr size_t kMaxSpans = 16;

static constexpr Record kKind = IsWrite | IsAtomic;

static bool conflicts(Record first, Record second) {
  return ((first | second) & IsWrite) && !(first & second & IsAtomic);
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

bool Races::Visit::keepsValue() {
  if (!isSameValue)
    isSameValue = access.value &&
                  std::memcmp(access.value, access.address, access.bytes) == 0;
  return *isSameValue;
}

void Races::onConflict(Visit &visit, uint64_t offset, Record record) {
  const Access &access = visit.access;
  Time then = world.getTime(record);
  if (!access.has(abi::IgnoresAtomics) &&
      world.atomics.orders(then, access.agent))
    return;
  Party earlier = {world.getSite(record), world.timeline.locate(then)};
  Party later = {access.site, access.agent.getOrigin()};
  Op::Kind earlierKind = earlier.origin.op->kind;
  Op::Kind laterKind = later.origin.op->kind;
  bool inKernels = earlierKind == Op::Launch && laterKind == Op::Launch;
  bool isSameWrite =
      (record & (kKind | IsOutdated)) == IsWrite && visit.keepsValue();
  if ((inKernels && isSameWrite) ||
      (earlierKind == Op::Host && laterKind == Op::Host) ||
      std::exchange(visit.lastReported, &earlier.site) == &earlier.site)
    return;

  // The report stands at the same one of the two, whichever ran first.
  bool isAtLater = laterKind <= earlierKind;
  if (inKernels)
    isAtLater = std::pair(visit.record & IsWrite, access.site.number) >=
                std::pair(record & IsWrite, earlier.site.number);
  (inKernels ? reportDataRace : reportMissingWait)(
      world.reports, *access.buffer, offset, isAtLater ? later : earlier,
      isAtLater ? earlier : later);
}

/// An access replaces the earlier ones of its kind that it follows. Of those of
/// one launch that it does not follow, the first stays: a later access that
/// follows both the first and the last follows all, but through atomics.
void Races::updateCell(Visit &visit, uint64_t index, Record mask) {
  const Agent &agent = visit.access.agent;
  Cell cell(world, *visit.access.buffer, index);
  Record mine = visit.record | mask;
  // The bytes that have such a first access.
  Record shared = 0;
  // A store of the new value still races with the store of the old one. That
  // needs its own record, unless a later load would show the race too.
  bool isStore = visit.access.value && agent.block;
  Record outdated = 0;
  cell.forEachRecord(visit.dead, [&](Record record) {
    Record overlap = record & mask;
    bool isAlike = ((record ^ mine) & kKind) == 0;
    if (!overlap || (!isAlike && !conflicts(record, mine)))
      return cell.keep(record);
    Time then = world.getTime(record);
    Relation relation = agent.relate(world.timeline, then);
    if (relation != Relation::Ordered && conflicts(record, mine))
      onConflict(visit, index * History::kCellBytes + std::countr_zero(overlap),
                 record);

    if (!(record & IsWrite))
      outdated &= ~overlap;
    if (isAlike && relation == Relation::Ordered) {
      if (isStore && (record & IsOutdated) && visit.keepsValue())
        return cell.keep(record);
      if (isStore && !(record & IsOutdated) && !visit.keepsValue())
        cell.keep(std::exchange(outdated,
                                (record & ~ByteMask) | overlap | IsOutdated));
      record &= ~overlap;
    } else if (isAlike && relation != Relation::OtherOp) {
      record &= ~(overlap & shared);
      shared |= overlap;
      if (isFinal(agent, relation))
        mine &= ~overlap;
    }
    cell.keep(record);
  });
  if (!visit.isKept)
    return;
  cell.keep(outdated);
  cell.keep(mine);
  cell.store();
}

bool Races::keepAsSpan(const Visit &visit) {
  const Access &access = visit.access;
  History &history = access.buffer->history;
  if (access.agent.block || access.bytes < kLeastSpanBytes)
    return false;
  // They all come before this access, or they would be in the cells by now.
  std::erase_if(history.spans, [&](const History::Span &span) {
    return ((span.record ^ visit.record) & kKind) == 0 &&
           span.offset >= access.offset &&
           span.offset + span.bytes <= access.offset + access.bytes;
  });
  if (history.spans.size() >= kMaxSpans)
    return false;
  history.spans.push_back({access.offset, access.bytes, visit.record});
  history.spansPrecede.reset();
  return true;
}

/// Moves the spans that the access does not follow into the cells.
void Races::reviewSpans(Access &access) {
  Buffer &buffer = *access.buffer;
  History &history = buffer.history;
  uint64_t op = access.agent.op->number;
  if (std::exchange(history.spansPrecede, op) == op)
    return;
  Time dead = world.timeline.settled;
  std::erase_if(history.spans, [&](const History::Span &span) {
    Time then = world.getTime(span.record);
    if (then < dead)
      return true;
    if (access.agent.relate(world.timeline, then) == Relation::Ordered)
      return false;
    history.getLayer(buffer.site->where, 0, buffer.size);
    history.latest = std::max(history.latest, then);
    forEachCell(span.offset, span.bytes, [&](uint64_t index, Record mask) {
      Cell cell(world, buffer, index);
      cell.forEachRecord(dead, [&](Record record) { cell.keep(record); });
      cell.keep(span.record | mask);
      cell.store();
    });
    return true;
  });
}

void Races::onAnyAccess(Access &access) {
  Buffer &buffer = *access.buffer;
  History &history = buffer.history;
  const Agent &agent = access.agent;
  Visit visit = prepare(access);
  visit.isKept = agent.now && !access.has(abi::Frees) && !keepAsSpan(visit);
  if (!visit.isKept && history.latest < agent.op->clock.horizon)
    return;
  Record *first = history.getLayer(buffer.site->where, 0, buffer.size);
  if (visit.isKept)
    history.latest = std::max(history.latest, agent.now);
  forEachCell(access.offset, access.bytes, [&](uint64_t cell, Record mask) {
    if (!isVacant(first[cell], visit.dead))
      updateCell(visit, cell, mask);
    else if (visit.isKept)
      first[cell] = visit.record | mask;
  });
}

} // namespace heddle::runtime::check
