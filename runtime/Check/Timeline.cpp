// Numbers what threads and host ops do, and orders whole ops by their tokens.

#include "Check/Timeline.h"

#include "Diagnostics.h"

#include <algorithm>
#include <utility>

namespace heddle::runtime::check {

static uint64_t countOn(const Clock &clock, uint32_t chain) {
  auto found = clock.chains.find(chain);
  return found == clock.chains.end() ? 0 : found->second;
}

bool Clock::covers(const Op &op) const {
  return countOn(*this, op.chain) >= op.position;
}

bool Clock::covers(const Clock &other) const {
  return std::ranges::all_of(other.chains, [&](const auto &entry) {
    return countOn(*this, entry.first) >= entry.second;
  });
}

void Clock::join(const Clock &other) {
  for (auto [chain, count] : other.chains)
    chains[chain] = std::max(countOn(*this, chain), count);
  horizon = std::max(horizon, other.horizon);
}

void Timeline::place(Op &op) {
  extendHorizon(op.clock);
  // So there are only as many chains as ops that were ever unordered at once.
  auto open = std::ranges::find_if(op.clock.chains, [&](const auto &entry) {
    return chainLengths[entry.first] == entry.second;
  });
  op.chain = open == op.clock.chains.end() ? chainLengths.size() : open->first;
  if (op.chain == chainLengths.size())
    chainLengths.push_back(0);
  op.clock.chains[op.chain] = op.position = ++chainLengths[op.chain];
}

std::deque<Timeline::Run>::const_iterator Timeline::find(Time time) const {
  auto after = std::ranges::upper_bound(runs, time, {}, &Run::first);
  return after == runs.begin() ? after : std::prev(after);
}

void Timeline::extendHorizon(Clock &clock) const {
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

void Timeline::settle(Time time) {
  settled = time;
  while (!runs.empty() && runs.front().first < time)
    runs.pop_front();
}

} // namespace heddle::runtime::check
