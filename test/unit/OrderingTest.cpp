// How tokens order host ops.

#include "Support.h"

#include <malloc.h>
#include <thread>

namespace heddle::test {
namespace {

/// A kernel that is slow to store `value`, so that a missing wait shows.
TestKernel slowStore(int &target, int value, int64_t flags = 0) {
  return TestKernel(flags, [&target, value](const Context &) {
    usleep(5000);
    target = value;
  });
}

TestKernel spinOn(std::atomic<int> &flag) {
  return TestKernel(
      Spins, [&](const Context &) { spinUntil([&] { return flag != 0; }); });
}

TEST(Ordering, AChainKeepsItsOrder) {
  std::vector<int> seen, expected;
  int source = -1;
  TestKernel record(0, [&](const Context &) { seen.push_back(source); });
  Token token = newStream();
  for (int i = 0; i < 500; ++i) {
    token = record.launch(async({fill(&source, i, async({token}))}));
    expected.push_back(i);
  }
  wait({token});
  EXPECT_EQ(seen, expected);
}

TEST(Ordering, AnOpWaitsForAllItsDependencies) {
  int a = 0, b = 0, c = 0, sum = 0;
  TestKernel storeA = slowStore(a, 1), storeB = slowStore(b, 2, Spins),
             storeC = slowStore(c, 4);
  TestKernel add(0, [&](const Context &) { sum = a + b + c; });
  Token joined = heddleWait(
      kWhere, async({storeB.launch(async()), storeC.launch(async())}).get());
  wait({add.launch(async({storeA.launch(async()), joined}))});
  EXPECT_EQ(sum, 7);
}

TEST(Ordering, ATokenIsAStream) {
  int a = 0, b = 0, c = 0, seen = 0;
  TestKernel store = slowStore(a, 5);
  TestKernel read(0, [&](const Context &) { seen = c; });
  Token stream = newStream();
  store.launch(async({stream}));
  copy(&b, &a, async({stream}));
  copy(&c, &b, async({stream}));
  read.launch(async({stream}));
  wait({stream});
  EXPECT_EQ(seen, 5);
}

TEST(Ordering, AWaitCoversCopiesBehindASpinningLaunchThatItFollows) {
  int a = 0, b = 0, c = 0;
  TestKernel store = slowStore(a, 5, Spins);
  Token stored = store.launch(async());
  copy(&b, &a, async({stored}));
  copy(&c, &b, async({stored}));
  wait({stored});
  EXPECT_EQ(c, 5);
}

TEST(Ordering, LaunchesThatShareATokenOverlap) {
  std::atomic<int> flag = 0;
  TestKernel waiter = spinOn(flag);
  TestKernel setter(0, [&](const Context &) { flag = 1; });
  Token stream = newStream();
  wait({waiter.launch(async({stream})), setter.launch(async({stream}))});
  EXPECT_EQ(flag, 1);
}

TEST(Ordering, StreamOrderSkipsWhatASpinningLaunchHoldsUp) {
  std::atomic<int> flag = 0;
  int held = 0, free = 0;
  TestKernel waiter = spinOn(flag);
  Token stream = newStream();
  Token behind = fill(&held, 1, async({waiter.launch(async({stream}))}));
  wait({fill(&free, 2, async({stream}))});
  EXPECT_EQ(held, 0);
  EXPECT_EQ(free, 2);
  flag = 1;
  wait({behind});
  EXPECT_EQ(held, 1);
}

TEST(Ordering, AReadyCopyRunsAtOnce) {
  int from = 3, to = 0;
  copy(&to, &from, async({newStream()}));
  EXPECT_EQ(to, 3);
}

TEST(Ordering, BlockingOpsWaitForAllEarlierWork) {
  int a = 0, b = 0;
  TestKernel first = slowStore(a, 1, Spins), second = slowStore(a, 2);
  first.launch(async());
  copy(&b, &a);
  EXPECT_EQ(b, 1);
  second.launch(async());
  wait();
  EXPECT_EQ(a, 2);
}

TEST(Ordering, AnotherThreadsBlockingLaunchMayEndASpin) {
  for (bool isAsync : {false, true}) {
    std::atomic<int> flag = 0, spinning = 0;
    TestKernel waiter(Spins, [&](const Context &) {
      spinning = 1;
      spinUntil([&] { return flag != 0; });
    });
    std::jthread other([&] {
      spinUntil([&] { return spinning != 0; });
      TestKernel(0, [&](const Context &) { flag = 1; }).launch();
    });
    waiter.launch(Ordered{isAsync});
    wait();
    EXPECT_EQ(flag, 1);
  }
}

TEST(Ordering, AQueueBehindASpinningLaunchHasNoLimit) {
  std::atomic<int> flag = 0;
  int value = 0;
  TestKernel waiter = spinOn(flag);
  Token token = waiter.launch(async());
  for (int i = 1; i <= 300; ++i)
    token = fill(&value, i, async({token}));
  flag = 1;
  wait({token});
  EXPECT_EQ(value, 300);
}

TEST(Ordering, MemoryStaysFlat) {
  int count = 0;
  TestKernel kernel(0, [&](const Context &) { ++count; });
  Token token = kernel.launch(async());
  size_t before = mallinfo2().uordblks;
  for (int i = 0; i < 100000; ++i)
    token = kernel.launch(async({token, newStream()}));
  // Room for the signal stacks of a few new threads, but not for the launches.
  EXPECT_LT(mallinfo2().uordblks, before + (4 << 20));
  wait({token});
  EXPECT_EQ(count, 100001);
}

} // namespace
} // namespace heddle::test
