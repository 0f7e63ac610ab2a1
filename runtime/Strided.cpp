// Copies and fills strided views of host memory.

#include "Strided.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

namespace heddle::runtime {
namespace {

/// Fills `total` dense bytes with copies of an element.
void repeat(char *to, int64_t total, const char *element, int64_t bytes) {
  if (std::count(element, element + bytes, *element) == bytes) {
    std::memset(to, *element, total);
    return;
  }
  // Double the pattern only while it stays in the first-level cache.
  constexpr int64_t kPatternBytes = 8 << 10;
  std::memmove(to, element, bytes);
  for (int64_t done = bytes, pattern = bytes; done < total;) {
    std::memcpy(to + done, to, std::min(pattern, total - done));
    done += pattern;
    if (pattern < kPatternBytes)
      pattern = done;
  }
}

void copyRow(char *to, const char *from, Loop loop, int64_t bytes) {
  if (loop.toStep == bytes && loop.fromStep == 0)
    return repeat(to, loop.count * bytes, from, bytes);
  // Inlined for a constant size, the memmove is one load and one store.
  auto copyEach = [&](size_t size) __attribute__((always_inline)) {
    for (int64_t i = 0; i < loop.count; ++i)
      std::memmove(to + i * loop.toStep, from + i * loop.fromStep, size);
  };
  switch (bytes) {
  case 1:
    return copyEach(1);
  case 2:
    return copyEach(2);
  case 4:
    return copyEach(4);
  case 8:
    return copyEach(8);
  default:
    return copyEach(bytes);
  }
}

/// `loops` has the innermost first.
void copyNest(char *to, const char *from, std::span<const Loop> loops,
              int64_t bytes) {
  if (loops.empty()) {
    std::memmove(to, from, bytes);
    return;
  }
  const Loop &outer = loops.back();
  if (loops.size() == 1)
    return copyRow(to, from, outer, bytes);
  for (int64_t i = 0; i < outer.count; ++i)
    copyNest(to + i * outer.toStep, from + i * outer.fromStep,
             loops.first(loops.size() - 1), bytes);
}

} // namespace

CopyPlan planCopy(const abi::View &to, const abi::View &from) {
  int64_t bytes = to.elementBytes;
  std::vector<Loop> loops;
  for (int64_t i = 0; i < to.rank; ++i) {
    if (to.sizes[i] <= 0)
      return {};
    if (to.sizes[i] > 1)
      loops.push_back(
          {to.sizes[i], to.strides[i] * bytes, from.strides[i] * bytes});
  }
  // Write in address order, whatever the layout.
  std::ranges::sort(loops, {}, [](Loop loop) { return std::abs(loop.toStep); });

  // A loop that goes on where the one inside it ends only lengthens that one.
  std::vector<Loop> merged;
  for (const Loop &loop : loops) {
    Loop *inner = merged.empty() ? nullptr : &merged.back();
    if (!inner && loop.toStep == bytes && loop.fromStep == bytes)
      bytes *= loop.count;
    else if (inner && loop.toStep == inner->count * inner->toStep &&
             loop.fromStep == inner->count * inner->fromStep)
      inner->count *= loop.count;
    else
      merged.push_back(loop);
  }
  return {bytes, std::move(merged)};
}

Extent getExtent(const abi::View &view) {
  auto first = reinterpret_cast<uintptr_t>(view.data);
  Extent extent = {first, first + view.elementBytes};
  for (int64_t i = 0; i < view.rank; ++i) {
    if (view.sizes[i] <= 0)
      return {first, first};
    int64_t reach = (view.sizes[i] - 1) * view.strides[i] * view.elementBytes;
    (reach < 0 ? extent.begin : extent.end) += reach;
  }
  return extent;
}

void copyStrided(const abi::View &to, const abi::View &from) {
  CopyPlan plan = planCopy(to, from);
  if (plan.runBytes > 0)
    copyNest(static_cast<char *>(to.data), static_cast<const char *>(from.data),
             plan.loops, plan.runBytes);
}

void fillStrided(const abi::View &to, const void *element) {
  std::vector<int64_t> zeros(to.rank);
  copyStrided(to, {const_cast<void *>(element), to.elementBytes, to.rank,
                   to.sizes, zeros.data()});
}

void forEachRound(std::span<const Loop> loops, uintptr_t to, uintptr_t from,
                  const std::function<void(uintptr_t, uintptr_t)> &visit) {
  if (loops.empty())
    return visit(to, from);
  for (int64_t i = 0; i < loops.back().count; ++i)
    forEachRound(loops.first(loops.size() - 1), to + i * loops.back().toStep,
                 from + i * loops.back().fromStep, visit);
}

void spreadPattern(
    const abi::View &view, int64_t filledBytes,
    const std::function<void(const abi::View &, const abi::View &)> &copy) {
  CopyPlan plan = planCopy(view, view);
  plan.loops.insert(plan.loops.begin(), {plan.runBytes, 1, 1});
  // Of what is filled, as a view of bytes.
  std::vector<int64_t> sizes, strides;
  for (const Loop &loop : plan.loops) {
    int64_t done = sizes.empty() ? filledBytes : 1;
    sizes.push_back(done);
    strides.push_back(loop.toStep);
    for (; done < loop.count && loop.toStep != 0; done += sizes.back()) {
      sizes.back() = std::min(done, loop.count - done);
      abi::View from = {view.data, 1, std::ssize(sizes), sizes.data(),
                        strides.data()};
      abi::View to = from;
      to.data = static_cast<char *>(view.data) + done * loop.toStep;
      copy(to, from);
    }
    sizes.back() = done;
  }
}

DenseView::DenseView(const abi::View &model, void *data)
    : strides(model.rank), view(model) {
  for (int64_t dim = view.rank, stride = 1; dim-- > 0;
       stride *= view.sizes[dim])
    strides[dim] = stride;
  view.data = data;
  view.strides = strides.data();
}

} // namespace heddle::runtime
