// Assertions, faults and failed output under heddleRunMain.

#include "Support.h"

#include <csignal>
#include <fcntl.h>
#include <thread>

namespace heddle::test {
namespace {

void runMain(std::function<void()> body) {
  heddleRunMain(
      [](void *body) { (*static_cast<std::function<void()> *>(body))(); },
      &body, "main.mlir:5:6",
      [](const char *where) { std::fprintf(stderr, "<%s>\n", where); });
}

void runKernel(int64_t flags, TestKernel::Body body,
               LaunchShape shape = shapeOf(1)) {
  runMain([&] { TestKernel(flags, body).launch(shape); });
}

int *volatile badPointer = reinterpret_cast<int *>(0x120);
volatile int forever = -1;

int recurse(int depth) {
  volatile char frame[16 << 10];
  frame[0] = 1;
  return depth == 0 ? 0 : recurse(depth - 1) + frame[0];
}

TEST(Errors, AKernelAssertionListsOneSubgroupAfterTheOutput) {
  auto body = [](const Context &c) {
    if (c.threadId[0] == 0) {
      dup2(STDERR_FILENO, STDOUT_FILENO);
      std::printf("kept ");
    }
    if (c.threadId[0] % 32 >= 2)
      return;
    heddleAssertFailed(kWhere, "f.cc:7: f", "oops", 0, 0, 0, c.threadId[0], 0,
                       0);
    heddleSync(0, SubgroupScope);
    heddleAssertExit();
  };
  std::string note = "op.mlir:1:2: note: f.cc:7: f: block: .0,0,0., thread: .";
  std::string end = ",0,0. Assertion `oops` failed.\n";
  EXPECT_FAILS(runKernel(kFibers, body, shapeOf(1, 64)),
               "^kept op.mlir:1:2: error: assertion failed in kernel 'k': "
               "oops\n<op.mlir:1:2>\n" +
                   note + "0" + end + note + "1" + end + "$");
}

TEST(Errors, OnlyOneThreadReports) {
  auto failTogether = [] {
    std::vector<std::jthread> threads(8);
    for (std::jthread &thread : threads)
      thread = std::jthread([] { heddleHostAssertFailed(kWhere, "no"); });
  };
  EXPECT_FAILS(failTogether(), "^op.mlir:1:2: error: assertion failed: no\n$");
}

TEST(Errors, AKernelFaultNamesItsPlace) {
  auto body = [](const Context &c) {
    if (c.blockId[0] == 2 && c.threadId[0] == 3)
      *badPointer = 1;
  };
  EXPECT_FAILS(runKernel(kFibers, body, shapeOf(4, 8)),
               "^kernel.mlir:3:4: error: kernel 'k' faulted: invalid memory "
               "access at 0x120\n<kernel.mlir:3:4>\n"
               "kernel.mlir:3:4: note: in block .2,0,0., thread .3,0,0.\n$");
  EXPECT_FAILS(runKernel(0, [](const Context &) { __builtin_trap(); }),
               "kernel 'k' faulted: trap");
#ifdef __x86_64__
  EXPECT_FAILS(
      runKernel(0, [](const Context &c) { forever = forever / c.blockId[0]; }),
      "kernel 'k' faulted: integer division by zero");
#endif
}

TEST(Errors, StackOverflowOnAnyThread) {
  auto overflow = [](const Context &) { recurse(forever); };
  const char *message = "kernel 'k' faulted: stack overflow";
  EXPECT_FAILS(runKernel(kFibers, overflow, shapeOf(1, 2)), message);
  TestKernel kernel(0, overflow);
  EXPECT_FAILS(runMain([&] { kernel.launch(async()); }), message);
  EXPECT_FAILS(runMain([&] { std::jthread host([&] { kernel.launch(); }); }),
               message);
}

TEST(Errors, HostFaults) {
  EXPECT_FAILS(runMain([] { *badPointer = 1; }),
               "^main.mlir:5:6: error: host code faulted: invalid memory");
  EXPECT_FAILS(runMain(std::abort), "host code faulted: aborted");
  EXPECT_FAILS(runMain([] { fill(badPointer, 1); }),
               "^op.mlir:1:2: error: host code faulted: invalid memory");
}

TEST(Errors, FailedOutput) {
  auto printTo = [](int file) {
    runMain([=] {
      dup2(file, STDOUT_FILENO);
      std::printf("lost");
    });
  };
  auto closedPipe = [] {
    int ends[2];
    return pipe(ends) == 0 && close(ends[0]) == 0 ? ends[1] : -1;
  };
  EXPECT_FAILS(printTo(closedPipe()), "standard output: Broken pipe");
  EXPECT_FAILS(printTo(open("/dev/full", O_WRONLY)),
               "standard output: No space");
}

TEST(RunMain, HasALargeStackAndWaitsForDeviceWork) {
  int depth = 0, done = 0;
  TestKernel kernel(0, [&](const Context &) {
    usleep(5000);
    done = 1;
  });
  runMain([&] {
    depth = recurse(2000);
    kernel.launch(async());
  });
  EXPECT_EQ(depth, 2000);
  EXPECT_EQ(done, 1);
}

} // namespace
} // namespace heddle::test
