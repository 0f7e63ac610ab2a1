// How the reference engine schedules threads and serves their collectives.

#include "Support.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>

namespace heddle::test {
namespace {

void runBlock(int64_t threads, const std::function<void(int)> &body,
              int64_t flags = kFibers) {
  TestKernel(flags, [&](const Context &c) {
    body(c.threadId[0]);
  }).launch(shapeOf(1, threads));
}

int sum(int site, Scope scope, int value, int size = 32, int stride = 1) {
  auto add = [](void *a, const void *b) {
    *static_cast<int *>(a) += *static_cast<const int *>(b);
  };
  heddleReduce(site, scope, &value, sizeof(value), add, size, stride);
  return value;
}

/// Reduces the ids of the `present` threads to a string that shows the order.
std::vector<std::string> traceReduction(const std::vector<int> &present,
                                        Scope scope, int size, int stride) {
  using Text = std::array<char, 64>;
  auto pair = [](void *a, const void *b) {
    std::string text = std::string("(") + static_cast<char *>(a) + " " +
                       static_cast<const char *>(b) + ")";
    std::strcpy(static_cast<char *>(a), text.c_str());
  };
  std::vector<std::string> results;
  runBlock(100, [&](int id) {
    if (!std::ranges::count(present, id))
      return;
    Text text{};
    std::to_string(id).copy(text.data(), text.size());
    heddleReduce(0, scope, &text, sizeof(text), pair, size, stride);
    results.push_back(text.data());
  });
  return results;
}

TEST(ReferenceEngine, RunsThreadsInLinearOrder) {
  for (int64_t flags : {int64_t{PerThread}, kFibers}) {
    std::vector<int64_t> ids, expected(60);
    TestKernel(flags, [&](const Context &c) {
      if (flags & Yields)
        heddleSync(0, BarrierScope);
      EXPECT_EQ(heddleContext(), &c);
      ids.push_back(c.threadId[0] + 5 * (c.threadId[1] + 4 * c.threadId[2]));
    }).launch({{1, 1, 1}, {5, 4, 3}, {1, 1, 1}, 0});
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(ids, expected);
  }
}

TEST(ReferenceEngine, PrintsSubgroupBySubgroup) {
  std::string log;
  runBlock(34, [&](int id) {
    for (int site : {0, 1}) {
      heddleSync(site, SubgroupScope);
      if (id % 32 < 2)
        log += "ab"[site] + std::to_string(id) + " ";
    }
  });
  EXPECT_EQ(log, "a0 a1 b0 b1 a32 a33 b32 b33 ");
}

TEST(ReferenceEngine, AllBarriersAreOneAndReturnedThreadsHaveArrived) {
  int arrived = 0, passed = 0;
  runBlock(1024, [&](int id) {
    if (id % 4 == 3)
      return;
    ++arrived;
    heddleSync(id % 2, BarrierScope);
    passed += arrived == 768;
  });
  EXPECT_EQ(passed, 768);
}

TEST(ReferenceEngine, DivergentThreadsReconverge) {
  runBlock(40, [](int id) {
    int lanes = id < 32 ? 32 : 8;
    EXPECT_EQ(sum(id % 2, SubgroupScope, 1), lanes / 2);
    for (int i = 0; i < id % 4; ++i)
      EXPECT_EQ(sum(2, SubgroupScope, 1), lanes / 4 * (3 - i));
    if (id % 5 == 0) {
      EXPECT_EQ(sum(3, BlockScope, 1), 8);
    }
    EXPECT_EQ(sum(4, BlockScope, 1), 40);
  });
}

TEST(ReferenceEngine, CallSitesTellPositionsApart) {
  runBlock(32, [](int id) {
    heddleEnterCall(id < 10 ? 0 : 1);
    EXPECT_EQ(sum(7, SubgroupScope, 1), id < 10 ? 10 : 22);
    heddleLeaveCall();
    EXPECT_EQ(sum(2, SubgroupScope, 1), 32);
  });
}

TEST(ReferenceEngine, ExchangeKeepsTheValueIfTheSourceIsAbsent) {
  std::vector<int> results;
  runBlock(5, [&](int id) {
    if (id == 3)
      return;
    int value = 10 * id, sources[] = {1, 0, 3, 0, 77};
    heddleExchange(0, &value, sizeof(value), sources[id]);
    results.push_back(value);
  });
  EXPECT_EQ(results, (std::vector{10, 0, 20, 40}));
}

TEST(ReferenceEngine, ReducesInTheDocumentedOrder) {
  using Results = std::vector<std::string>;
  EXPECT_EQ(traceReduction({0, 1, 2, 3}, SubgroupScope, 32, 1),
            Results(4, "((0 2) (1 3))"));
  EXPECT_EQ(traceReduction({1, 2, 17, 33, 64, 97}, BlockScope, 32, 1),
            Results(6, "((64 2) (((1 33) 97) 17))"));
  EXPECT_EQ(
      traceReduction({0, 1, 2, 4, 7, 10}, SubgroupScope, 4, 2),
      (Results{"((0 4) 2)", "(1 7)", "((0 4) 2)", "((0 4) 2)", "(1 7)", "10"}));
}

TEST(ReferenceEngine, ThreadsReconvergeAfterALock) {
  bool locked = false;
  runBlock(
      64,
      [&](int) {
        spinUntil([&] { return !std::exchange(locked, true); });
        heddleSpin();
        locked = false;
        EXPECT_EQ(sum(0, SubgroupScope, 1), 32);
        EXPECT_EQ(sum(1, BlockScope, 1), 64);
      },
      kFibers | Spins);
}

TEST(ReferenceEngine, SiblingsAtALaterSiteCanEndASpin) {
  for (bool loopHasSite : {false, true}) {
    bool flag = false;
    int together = 0;
    runBlock(
        4,
        [&](int id) {
          while (id == 0 && !flag) {
            heddleSpin();
            if (loopHasSite)
              heddleSync(0, SubgroupScope);
          }
          heddleSync(1, SubgroupScope);
          flag = true;
          together = sum(2, SubgroupScope, 1);
        },
        kFibers | Spins);
    EXPECT_EQ(together, 4);
  }
}

TEST(ReferenceEngine, StacksHoldThePrivateBuffers) {
  TestKernel kernel(kFibers, [](const Context &c) {
    volatile char buffer[kMaxPrivateBytes];
    buffer[0] = c.threadId[0];
    heddleSync(0, BarrierScope);
    EXPECT_EQ(int{buffer[0]}, c.threadId[0]);
  });
  kernel.kernel.privateBytes = kMaxPrivateBytes;
  kernel.launch(shapeOf(2, 8));
}

} // namespace
} // namespace heddle::test
