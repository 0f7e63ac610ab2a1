// PTX's warp instructions and barriers, on the reference engine.

#include "PTX/Warp.h"
#include "heddle/Runtime/PtxAbi.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>

using namespace heddle;
using namespace heddle::runtime;

/// What the ISA calls undefined, in a form that spoils any result.
static constexpr uint32_t kUndefined = 0xDEADBEEF;

int32_t heddlePtxLane(const char *) { return cpu::getRunningLane(); }

uint32_t heddlePtxShuffle(const char *where, uint32_t members,
                          ptx::ShuffleMode mode, uint32_t a, uint32_t b,
                          uint32_t c, bool *p) {
  auto operands = meet(where, int32_t{Shuffle} + mode, members, a);
  int32_t lane = cpu::getRunningLane();
  auto offset = static_cast<int32_t>(b & 31);
  auto clamp = static_cast<int32_t>(c & 31);
  auto segment = static_cast<int32_t>(c >> 8 & 31);
  int32_t first = lane & segment;
  // For `up` this is the lowest source; for the others, the highest.
  int32_t limit = first | (clamp & ~segment);
  int32_t source = std::array{lane - offset, lane + offset, lane ^ offset,
                              first | (offset & ~segment)}[mode];
  *p = mode == ptx::Up ? source >= limit : source <= limit;
  return operands[*p ? source : lane].value_or(kUndefined);
}

uint32_t heddlePtxBallot(const char *where, uint32_t members,
                         uint32_t predicate) {
  uint32_t ballot = 0;
  for (uint32_t bit = 1;
       std::optional<uint32_t> vote : meet(where, Ballot, members, predicate)) {
    ballot |= vote.value_or(0) ? bit : 0;
    bit <<= 1;
  }
  return ballot;
}

static uint32_t pickFloat(ptx::ReduxKind kind, uint32_t lhs, uint32_t rhs) {
  constexpr uint32_t kCanonicalNaN = 0x7FFFFFFF;
  auto x = std::bit_cast<float>(lhs);
  auto y = std::bit_cast<float>(rhs);
  if (std::isnan(x) || std::isnan(y)) {
    bool spreads = kind == ptx::FMinNaN || kind == ptx::FMaxNaN;
    return spreads || (std::isnan(x) && std::isnan(y)) ? kCanonicalNaN
           : std::isnan(x)                             ? rhs
                                                       : lhs;
  }
  bool isLess = x < y || (x == y && std::signbit(x));
  return isLess == (kind == ptx::FMin || kind == ptx::FMinNaN) ? lhs : rhs;
}

static uint32_t apply(ptx::ReduxKind kind, uint32_t lhs, uint32_t rhs) {
  bool isLess = static_cast<int32_t>(lhs) < static_cast<int32_t>(rhs);
  switch (kind) {
  case ptx::Add:
    return lhs + rhs;
  case ptx::And:
    return lhs & rhs;
  case ptx::Or:
    return lhs | rhs;
  case ptx::Xor:
    return lhs ^ rhs;
  case ptx::Min:
    return isLess ? lhs : rhs;
  case ptx::Max:
    return isLess ? rhs : lhs;
  case ptx::UMin:
    return std::min(lhs, rhs);
  case ptx::UMax:
    return std::max(lhs, rhs);
  default:
    return pickFloat(kind, lhs, rhs);
  }
}

uint32_t heddlePtxRedux(const char *where, uint32_t members,
                        ptx::ReduxKind kind, uint32_t value) {
  std::optional<uint32_t> total;
  for (std::optional<uint32_t> operand :
       meet(where, int32_t{Redux} + kind, members, value))
    if (operand)
      total = total ? apply(kind, *total, *operand) : *operand;
  return total.value_or(kUndefined);
}

void heddlePtxWarpSync(const char *where, uint32_t members) {
  meet(where, WarpSync, members, 0);
}

void heddlePtxBarrier(const char *where, int32_t site, int32_t isAligned) {
  // A thread waits for the rest of its warp, which then arrives as one.
  for (std::optional<int32_t> other : meet(where, Barrier, UINT32_MAX, site))
    if (isAligned && other && *other != site)
      fail(where, "the lanes of a warp reach different barriers, and this one "
                  "is aligned");
  // The highest site, so that lanes which print come first.
  heddleSync(INT32_MAX, abi::BarrierScope);
}
