// How launches are checked and spread over threads.

#include "Support.h"

#include <array>
#include <cstring>
#include <thread>

namespace heddle::test {
namespace {

void nothing(const Context &) {}

/// Runs `check` in a new process that has this many workers.
void withWorkers(const char *count, void (*check)()) {
  EXPECT_EXIT(
      {
        setenv("HEDDLE_THREADS", count, 1);
        check();
        _exit(testing::Test::HasFailure());
      },
      testing::ExitedWithCode(0), "");
}

void checkEveryBlockRunsOnce() {
  for (int64_t flags : {int64_t{0}, int64_t{Spins}}) {
    for (auto [x, y, z] : {std::array{1, 1, 1},
                           {2, 1, 1},
                           {1, 5, 3},
                           {37, 5, 3},
                           {10007, 1, 1},
                           {3, 0, 2}}) {
      std::vector<int> runs(x * y * z);
      TestKernel kernel(flags, [&](const Context &c) {
        ASSERT_LE(c.blockEndX, x);
        for (int64_t i = c.blockId[0]; i < c.blockEndX; ++i)
          ++runs[i + x * (c.blockId[1] + y * c.blockId[2])];
      });
      for (int i = 0; i < 20; ++i)
        kernel.launch({{x, y, z}, {1, 1, 1}, {1, 1, 1}, 0});
      EXPECT_EQ(runs, std::vector<int>(x * y * z, 20));
    }
  }
}

TEST(Launch, RunsEveryBlockOnce) { checkEveryBlockRunsOnce(); }
TEST(Launch, RunsEveryBlockOnceWithOneWorker) {
  withWorkers("1", checkEveryBlockRunsOnce);
}
TEST(Launch, RunsEveryBlockOnceWithManyWorkers) {
  withWorkers("150", checkEveryBlockRunsOnce);
}

TEST(Launch, GetsHelpWhenATinyKernelTurnsSlow) {
  withWorkers("2", [] {
    bool slow = false;
    std::atomic<bool> helped = false;
    std::thread::id caller = std::this_thread::get_id();
    TestKernel kernel(0, [&](const Context &c) {
      if (!slow)
        return;
      if (std::this_thread::get_id() != caller)
        helped = true;
      else if (c.blockId[0] == 0)
        usleep(1000);
      else
        spinUntil([&] { return helped.load(); });
    });
    for (int i = 0; i < 100; ++i)
      kernel.launch(shapeOf(16));
    slow = true;
    kernel.launch(shapeOf(16));
    EXPECT_TRUE(helped);
  });
}

TEST(Launch, WorkgroupMemoryIsAlignedPrivateAndPadded) {
  TestKernel kernel(Spins, [](const Context &c) {
    auto mark = static_cast<char>(c.blockId[0]);
    for (void *memory : {c.scratch, c.dynamicShared}) {
      EXPECT_EQ(reinterpret_cast<uintptr_t>(memory) % kBufferAlignment, 0u);
      std::memset(static_cast<char *>(memory) - 256, mark++, 1000 + 512);
    }
    EXPECT_EQ(static_cast<char *>(c.scratch)[999], c.blockId[0]);
  });
  kernel.kernel.scratchBytes = 1000;
  kernel.launch({{100, 1, 1}, {1, 1, 1}, {1, 1, 1}, 1000});
}

TEST(Launch, AsyncArgumentsAreCopiedAndAligned) {
  struct alignas(64) Arguments {
    int value;
    int *out;
  };
  auto entry = [](const void *raw, const Context *) {
    EXPECT_EQ(reinterpret_cast<uintptr_t>(raw) % 64, 0u);
    const auto &arguments = *static_cast<const Arguments *>(raw);
    *arguments.out = arguments.value;
  };
  Kernel kernel{entry, "k", kWhere, 0, 0, 0, 0};
  int out = 0;
  Arguments arguments{7, &out};
  LaunchShape shape = shapeOf(1);
  heddle::abi::Arguments packed = {&arguments, sizeof(arguments)};
  Token token = heddleLaunch(kWhere, async().get(), &kernel, &shape, &packed);
  arguments.value = 8;
  wait({token});
  EXPECT_EQ(out, 7);
}

void checkGridBarrier() {
  for (int64_t flags : {int64_t{Spins}, kFibers | Spins}) {
    std::atomic<int> arrived = 0, left = 0;
    TestKernel kernel(flags, [&](const Context &c) {
      if (c.threadId[0] == 0) {
        ++arrived;
        spinUntil([&] { return arrived == 50; });
        ++left;
      }
      if (flags & PerThread)
        heddleSync(0, BarrierScope);
      EXPECT_EQ(arrived, 50);
    });
    kernel.launch(shapeOf(50, 40));
    EXPECT_EQ(left, 50);
  }
}

TEST(Launch, GridWideSpinBarrier) { checkGridBarrier(); }
TEST(Launch, GridWideSpinBarrierWithOneWorker) {
  withWorkers("1", checkGridBarrier);
}

TEST(Launch, BlocksMayWaitForEarlierOnesInAnyGrid) {
  std::atomic<int64_t> turn = 0;
  TestKernel kernel(Spins, [&](const Context &c) {
    spinUntil([&] { return turn == c.blockId[0]; });
    ++turn;
  });
  kernel.launch(shapeOf(1500));
  EXPECT_EQ(turn, 1500);
}

TEST(Launch, ManyAsyncLaunchesWaitForEachOther) {
  withWorkers("1", [] {
    std::atomic<int> arrived = 0;
    TestKernel kernel(Spins, [&](const Context &) {
      ++arrived;
      spinUntil([&] { return arrived == 150; });
    });
    for (int i = 0; i < 150; ++i)
      kernel.launch(async());
    wait();
    EXPECT_EQ(arrived, 150);
  });
}

TEST(Launch, HostThreadsLaunchAtOnce) {
  std::atomic<int64_t> blocks = 0;
  TestKernel kernel(
      0, [&](const Context &c) { blocks += c.blockEndX - c.blockId[0]; });
  std::vector<std::jthread> hosts(4);
  for (std::jthread &host : hosts)
    host = std::jthread([&] {
      for (int j = 0; j < 200; ++j)
        kernel.launch(shapeOf(5000), j % 2 ? Ordered{} : async());
    });
  hosts.clear();
  EXPECT_EQ(blocks, 4 * 200 * 5000);
}

TEST(Launch, RefusesBadShapes) {
  TestKernel kernel(0, nothing);
  auto launch = [&](LaunchShape shape) { kernel.launch(shape); };
  EXPECT_FAILS(launch({{1, 1, 1}, {32, 32, 2}, {1, 1, 1}, 0}),
               "op.mlir:1:2: error: kernel 'k' .* 32x32x2 threads.* 1024");
  EXPECT_FAILS(launch(shapeOf(1, 0)), "0x1x1 threads");
  EXPECT_FAILS(launch(shapeOf(-1)), "grid of -1x1x1");
  EXPECT_FAILS(launch(shapeOf(kMaxGridDim + 1)), "0 to 2147483647");
  EXPECT_FAILS(launch({{kMaxGridDim, kMaxGridDim, 4}, {1, 1, 1}, {1, 1, 1}, 0}),
               "overflows");
  EXPECT_FAILS(launch({{3, 1, 1}, {1, 1, 1}, {2, 1, 1}, 0}),
               "clusters of 2x1x1");
  EXPECT_FAILS(launch({{3, 1, 1}, {1, 1, 1}, {0, 1, 1}, 0}),
               "clusters of 0x1x1");
  EXPECT_FAILS(launch({{1, 1, 1}, {1, 1, 1}, {1, 1, 1}, -4}),
               "-4 bytes of dynamic shared");
}

TEST(Launch, WorkerCountFollowsAffinity) {
  withWorkers("", [] {
    cpu_set_t one = {};
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof(one), &one);
    EXPECT_EQ(heddleWorkerCount(), 1);
  });
}

TEST(Launch, RefusesABadWorkerCount) {
  for (const char *count : {"0", "-2", "2x", "99999999999999999999"})
    EXPECT_FAILS((setenv("HEDDLE_THREADS", count, 1), heddleWorkerCount()),
                 "HEDDLE_THREADS is '.*', but must be a number");
}

} // namespace
} // namespace heddle::test
