// Numbers what threads and host ops do, and orders whole ops by their tokens.

#include "Check/Timeline.h"

#include "Diagnostics.h"

#include <algorithm>
#include <utility>

namespace heddle::runtime::check {

static bool holds(const Clock &clock, uint64_t chain, uint64_t number) {
  auto found = clock.chains.find(chain);
  return number < clock.prefix ||
         (found != clock.chains.end() && number <= found->second);
}

bool Clock::covers(const Op &op) const {
  return holds(*this, op.chain, op.number);
}

bool Clock::covers(const Clock &other) const {
  return other.prefix <= prefix &&
         std::ranges::all_of(other.chains, [&](const auto &entry) {
           return holds(*this, entry.first, entry.second);
         });
}

void Clock::join(const Clock &other) {
  prefix = std::max(prefix, other.prefix);
  horizon = std::max(horizon, other.horizon);
  for (auto [chain, number] : other.chains)
    if (!holds(*this, chain, number))
      chains[chain] = number;
}

void Timeline::place(Op &op) {
  extend(op.clock);
  op.chain = op.number = firstLinked + links.size();
  for (auto [chain, number] : op.clock.chains) {
    if (std::exchange(links[number - firstLinked].isLast, false)) {
      op.chain = chain;
      break;
    }
  }
  links.push_back({op.chain});
  op.clock.chains[op.chain] = op.number;
}

std::deque<Timeline::Run>::const_iterator Timeline::find(Time time) const {
  auto after = std::ranges::upper_bound(runs, time, {}, &Run::first);
  return after == runs.begin() ? after : std::prev(after);
}

void Timeline::extend(Clock &clock) const {
  // A token that joins any number of streams thus stays small.
  clock.prefix = std::max(clock.prefix, firstLinked);
  while (clock.prefix - firstLinked < links.size() &&
         holds(clock, links[clock.prefix - firstLinked].chain, clock.prefix))
    ++clock.prefix;
  auto entries = clock.chains.extract_sequence();
  entries.erase(std::remove_if(entries.begin(), entries.end(),
                               [&](const auto &entry) {
                                 return entry.second < clock.prefix;
                               }),
                entries.end());
  clock.chains.adopt_sequence(boost::container::ordered_unique_range,
                              std::move(entries));

  auto unordered =
      std::find_if(find(clock.horizon), runs.end(),
                   [&](const Run &run) { return !clock.covers(*run.op); });
  clock.horizon = unordered == runs.end() ? next : unordered->first;
}

void Timeline::assign(Op &op, int64_t block) {
  Time row = op.rowThreads * tick;
  next = (next + row - 1) & -row;
  if (runs.empty() || runs.back().op.get() != &op)
    opStart = next;
  runs.push_back({next, op.shared_from_this(), block});
}

bool Timeline::isAssigned(const Op &op, int64_t block) const {
  return !runs.empty() && runs.back().op.get() == &op &&
         runs.back().firstBlock == block;
}

void Timeline::compact() {
  Run &last = runs.back();
  last.timesPerBlock = next - last.first;
  if (runs.size() < 2)
    return;
  const Run &before = runs.end()[-2];
  if (before.op == last.op && before.timesPerBlock == last.timesPerBlock &&
      before.first +
              (last.firstBlock - before.firstBlock) * last.timesPerBlock ==
          last.first)
    runs.pop_back();
}

Time Timeline::takeRow() {
  constexpr Time kLast = UINT64_MAX - (UINT64_MAX >> 4);
  if (next > kLast)
    fail(nullptr, "the run is too long to check: it has run out of times");
  return std::exchange(next, next + runs.back().op->rowThreads * tick);
}

Origin Timeline::locate(Time time) const {
  const Run &run = *find(time);
  return {run.op.get(),
          run.firstBlock +
              static_cast<int64_t>((time - run.first) / run.timesPerBlock),
          static_cast<int64_t>(time / tick % run.op->rowThreads)};
}

void Timeline::settle(const Clock &clock) {
  settled = clock.horizon;
  while (!runs.empty() && runs.front().first < settled)
    runs.pop_front();
  for (; firstLinked < clock.prefix; ++firstLinked)
    links.pop_front();
}

} // namespace heddle::runtime::check
