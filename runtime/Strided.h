// Copies and fills strided views of host memory.

#ifndef HEDDLE_RUNTIME_STRIDED_H
#define HEDDLE_RUNTIME_STRIDED_H

#include "heddle/Runtime/Abi.h"

#include <functional>
#include <span>
#include <vector>

namespace heddle::runtime {

/// One loop of a copy, with its steps in bytes.
struct Loop {
  int64_t count;
  int64_t toStep;
  int64_t fromStep;
};

/// The fewest loops that copy a view, around a run of adjacent bytes.
struct CopyPlan {
  /// 0 if there is nothing to copy.
  int64_t runBytes = 0;
  /// Innermost first.
  std::vector<Loop> loops;
};

/// A range of addresses.
struct Extent {
  bool isEmpty() const { return begin == end; }
  bool covers(Extent other) const {
    return begin <= other.begin && other.end <= end;
  }
  bool operator==(const Extent &) const = default;

  uintptr_t begin = 0;
  uintptr_t end = 0;
};

/// From the first byte of a view to its last.
Extent getExtent(const abi::View &view);

/// The views have the same sizes and element size.
CopyPlan planCopy(const abi::View &to, const abi::View &from);
void copyStrided(const abi::View &to, const abi::View &from);
void fillStrided(const abi::View &to, const void *element);

/// Visits the first addresses of each round of `loops`.
void forEachRound(std::span<const Loop> loops, uintptr_t to, uintptr_t from,
                  const std::function<void(uintptr_t, uintptr_t)> &visit);

/// Fills a view whose first run starts with `filledBytes` of the pattern. Each
/// call of `copy` doubles what is filled.
void spreadPattern(const abi::View &view, int64_t filledBytes,
                   const std::function<void(const abi::View &to,
                                            const abi::View &from)> &copy);

/// A view with the sizes of another, whose elements lie side by side.
class DenseView {
public:
  DenseView(const abi::View &model, void *data);
  DenseView(const DenseView &) = delete;

  const abi::View &get() const { return view; }

private:
  std::vector<int64_t> strides;
  abi::View view;
};

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_STRIDED_H
