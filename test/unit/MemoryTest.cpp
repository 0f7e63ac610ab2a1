// Allocation, copies and fills.

#include "Support.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

namespace heddle::test {
namespace {

int *allocate(std::vector<int64_t> sizes) {
  TestView shape(static_cast<int *>(nullptr), std::move(sizes));
  void *buffer;
  heddleAlloc(kWhere, Ordered{}.get(), &shape.view, &buffer);
  return static_cast<int *>(buffer);
}

void release(void *buffer) { heddleFree(kWhere, Ordered{}.get(), buffer); }

TEST(Memory, BuffersAreAlignedAndPadded) {
  for (int64_t size : {0, 1, 3 << 20}) {
    int *buffer = allocate({size});
    EXPECT_EQ(reinterpret_cast<uintptr_t>(buffer) % kBufferAlignment, 0u);
    std::fill_n(buffer, size + 16, -1);
    release(buffer);
  }
}

TEST(Memory, RefusesBadRequests) {
  int local[6];
  EXPECT_FAILS(allocate({4, -1}), "op.mlir:1:2: error: .*4x-1.*negative");
  EXPECT_FAILS(allocate({1LL << 31, 1LL << 31}), "overflows");
  EXPECT_FAILS(allocate({1LL << 60}), "out of memory");
  EXPECT_FAILS(release(local), "op.mlir:1:2: error: cannot free");
  int *freed = allocate({1});
  release(freed);
  EXPECT_FAILS(release(freed), "already freed");
  EXPECT_FAILS(copy({local, {2, 3}, {3, 1}}, {local, {3, 2}, {2, 1}}),
               "3x2 elements to one of 2x3");
  heddleSetDevice(kWhere, 1);
  EXPECT_FAILS(heddleSetDevice(kWhere, -1), "no device -1");
}

TEST(Memory, CopiesATransposeAndAReversal) {
  std::vector<int> from{1, 2, 3, 4, 5, 6}, to(6);
  copy({to.data(), {3, 2}, {2, 1}}, {from.data(), {3, 2}, {1, 3}});
  EXPECT_EQ(to, (std::vector{1, 4, 2, 5, 3, 6}));
  copy({&to[5], {6}, {-1}}, {from.data(), {6}, {1}});
  EXPECT_EQ(to, (std::vector{6, 5, 4, 3, 2, 1}));
}

TEST(Memory, FillsALongRowWithAnOddPattern) {
  using Element = std::array<char, 3>;
  std::vector<Element> to(10001), expected(10000, {1, 2, 3});
  expected.push_back({});
  fill({to.data(), {100, 100}, {100, 1}}, Element{1, 2, 3});
  EXPECT_EQ(to, expected);
}

/// Compares random copies and fills with a loop over the elements.
template <size_t Bytes>
void checkRandomViews() {
  using Element = std::array<uint8_t, Bytes>;
  constexpr int64_t kMiddle = 700;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937 random(Bytes);
  std::vector<Element> from(2 * kMiddle);
  for (Element &element : from)
    for (uint8_t &byte : element)
      byte = random();

  for (int round = 0; round < 300; ++round) {
    std::vector<int64_t> sizes(random() % 5);
    for (int64_t &size : sizes)
      size = random() % 20 ? 1 + random() % 4 : 0;
    auto randomStrides = [&](bool mayRepeat) {
      std::vector<int64_t> order(sizes.size()), strides(sizes.size());
      std::iota(order.rbegin(), order.rend(), 0);
      if (random() % 3 == 0)
        std::shuffle(order.begin(), order.end(), random);
      int64_t step = 1;
      for (int64_t i : order) {
        step += random() % 4 == 0;
        strides[i] = random() % 5 ? step : -step;
        if (mayRepeat && random() % 6 == 0)
          strides[i] = 0;
        step *= sizes[i];
      }
      return strides;
    };
    std::vector<int64_t> toStrides = randomStrides(false);
    std::vector<int64_t> fromStrides = randomStrides(true);

    std::vector<Element> copied(from.size()), filled(from.size());
    std::vector<Element> expectCopied = copied, expectFilled = filled;
    int64_t count =
        std::reduce(sizes.begin(), sizes.end(), 1L, std::multiplies());
    for (int64_t n = 0; n < count; ++n) {
      int64_t rest = n, target = kMiddle, source = kMiddle;
      for (size_t i = 0; i < sizes.size(); rest /= sizes[i++]) {
        target += rest % sizes[i] * toStrides[i];
        source += rest % sizes[i] * fromStrides[i];
      }
      expectCopied.at(target) = from.at(source);
      expectFilled.at(target) = from[0];
    }
    copy({&copied[kMiddle], sizes, toStrides},
         {&from[kMiddle], sizes, fromStrides});
    fill({&filled[kMiddle], sizes, toStrides}, from[0]);
    ASSERT_TRUE(copied == expectCopied) << "round " << round;
    ASSERT_TRUE(filled == expectFilled) << "round " << round;
  }
}

TEST(Memory, StridedViewsOfAnyRankAndElementSize) {
  checkRandomViews<1>();
  checkRandomViews<4>();
  checkRandomViews<12>();
}

} // namespace
} // namespace heddle::test
