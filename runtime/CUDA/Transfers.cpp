// Copies and fills strided views of device memory.

#include "CUDA/Transfers.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace heddle::runtime::cuda {

/// Visits the first addresses of each round of `loops`.
static void forEachRound(std::span<const Loop> loops, Address to, Address from,
                         auto visit) {
  if (loops.empty())
    return visit(to, from);
  for (int64_t i = 0; i < loops.back().count; ++i)
    forEachRound(loops.first(loops.size() - 1), to + i * loops.back().toStep,
                 from + i * loops.back().fromStep, visit);
}

/// Takes from `plan` the longest loop that one call of the driver can do.
static Loop takeRows(CopyPlan &plan) {
  auto isPitch = [&](int64_t step) {
    return step >= plan.runBytes && step <= INT32_MAX;
  };
  auto rank = [&](Loop loop) {
    return isPitch(loop.toStep) && isPitch(loop.fromStep) ? loop.count : 0;
  };
  auto best = std::ranges::max_element(plan.loops, {}, rank);
  if (best == plan.loops.end() || rank(*best) == 0)
    return {1, plan.runBytes, plan.runBytes};
  Loop rows = *best;
  plan.loops.erase(best);
  return rows;
}

void copyOnDevice(const abi::View &to, const abi::View &from,
                  StreamHandle stream) {
  CopyPlan plan = planCopy(to, from);
  if (plan.runBytes == 0)
    return;
  Loop rows = takeRows(plan);
  forEachRound(
      plan.loops, reinterpret_cast<Address>(to.data),
      reinterpret_cast<Address>(from.data),
      [&](Address target, Address source) {
        if (rows.count == 1)
          return driver().copy(target, source, plan.runBytes, stream);
        Copy2D copy = {
            .from = {.device = source,
                     .pitch = static_cast<size_t>(rows.fromStep)},
            .to = {.device = target, .pitch = static_cast<size_t>(rows.toStep)},
            .widthBytes = static_cast<size_t>(plan.runBytes),
            .height = static_cast<size_t>(rows.count)};
        driver().copy2D(&copy, stream);
      });
}

template <typename Word>
static void fillWords(const Driver::Fill<Word> &fill, const abi::View &to,
                      const void *element, StreamHandle stream) {
  std::vector<Word> words(to.elementBytes / sizeof(Word));
  std::memcpy(words.data(), element, to.elementBytes);
  CopyPlan plan = planCopy(to, to);
  if (plan.runBytes == 0)
    return;
  if (std::ranges::count(words, words.front()) == std::ssize(words)) {
    words = {words.front()};
  } else {
    // The driver has no wider pattern, so each word is a column of its own.
    plan.loops.push_back(
        {plan.runBytes / to.elementBytes, to.elementBytes, to.elementBytes});
    plan.runBytes = sizeof(Word);
  }
  Loop rows = takeRows(plan);
  for (auto first = reinterpret_cast<Address>(to.data); Word word : words) {
    forEachRound(plan.loops, first, first, [&](Address target, Address) {
      fill(target, rows.toStep, word, plan.runBytes / sizeof(Word), rows.count,
           stream);
    });
    first += sizeof(Word);
  }
}

void fillOnDevice(const abi::View &to, const void *element,
                  StreamHandle stream) {
  Address alignment = reinterpret_cast<Address>(to.data) | to.elementBytes;
  if (alignment % 4 == 0)
    fillWords(driver().fill32, to, element, stream);
  else if (alignment % 2 == 0)
    fillWords(driver().fill16, to, element, stream);
  else
    fillWords(driver().fill8, to, element, stream);
}

} // namespace heddle::runtime::cuda
