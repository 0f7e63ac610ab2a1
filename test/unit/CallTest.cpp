// Errors that end one call, and the tasks of the async dialect.

#include "Support.h"
#include "heddle/Runtime/CallAbi.h"

#include <algorithm>
#include <atomic>
#include <thread>

extern "C" {
void *mlirAsyncRuntimeCreateToken();
void *mlirAsyncRuntimeCreateGroup(int64_t);
int64_t mlirAsyncRuntimeAddTokenToGroup(void *, void *);
void mlirAsyncRuntimeEmplaceToken(void *);
void mlirAsyncRuntimeAwaitToken(void *);
void mlirAsyncRuntimeAwaitAllInGroup(void *);
void mlirAsyncRuntimeDropRef(void *, int64_t);
void mlirAsyncRuntimeExecute(void *, void (*)(void *));
}

namespace heddle::test {
namespace {

using Body = std::function<void()>;

void enter(void *body) { (*static_cast<Body *>(body))(); }

/// Returns the error, if any.
std::string invoke(Body body) {
  Function function = {"f", kWhere, [](void *const *values) { enter(*values); },
                       0,   0,      nullptr,
                       0};
  void *value = &body;
  const char *error = heddleInvoke(&function, &value);
  return error ? error : "";
}

TEST(Calls, AFailedKernelEndsOnlyItsOwnCall) {
  auto work = [](int64_t flags, bool isAsync) {
    std::atomic<int> count = 0;
    bool fails = false;
    TestKernel kernel(flags, [&](const Context &c) {
      if (flags & Yields)
        heddleSync(0, BarrierScope);
      if (fails && c.blockId[0] == 0)
        heddleDividedByZero(kWhere);
      count += static_cast<int>(c.blockEndX - c.blockId[0]);
    });
    for (int round = 0; round < 20; ++round) {
      fails = round % 2 == 0;
      count = 0;
      std::string error =
          invoke([&] { kernel.launch(shapeOf(50, 4), {isAsync}); });
      if (fails)
        EXPECT_TRUE(error.contains("kernel 'k' faulted: integer division"));
      else
        EXPECT_EQ(error + std::to_string(count), flags ? "200" : "50");
    }
  };
  std::vector<std::jthread> threads;
  for (int64_t flags : {int64_t{0}, kFibers})
    for (bool isAsync : {false, true})
      threads.emplace_back(work, flags, isAsync);
}

TEST(Calls, AFailureOfTheHostStopsAKernelThatWaitsForIt) {
  TestKernel kernel(Spins, [](const Context &) {
    for (;;)
      heddleSpin();
  });
  EXPECT_EQ(invoke([&] {
              kernel.launch(async());
              heddleHostAssertFailed(kWhere, "no");
            }),
            "op.mlir:1:2: error: assertion failed: no\n");
}

TEST(Tasks, MoreCanWaitForEachOtherThanThereAreWorkers) {
  constexpr int kCount = 40;
  std::vector<void *> tokens(kCount);
  std::vector<Body> tasks(kCount);
  std::vector<int> order;
  EXPECT_EQ(invoke([&] {
              void *group = mlirAsyncRuntimeCreateGroup(kCount);
              for (void *&token : tokens)
                mlirAsyncRuntimeAddTokenToGroup(
                    token = mlirAsyncRuntimeCreateToken(), group);
              for (int i = 0; i < kCount; ++i) {
                tasks[i] = [&, i] {
                  if (i + 1 < kCount)
                    mlirAsyncRuntimeAwaitToken(tokens[i + 1]);
                  order.push_back(i);
                  mlirAsyncRuntimeEmplaceToken(tokens[i]);
                };
                mlirAsyncRuntimeExecute(&tasks[i], enter);
              }
              mlirAsyncRuntimeAwaitAllInGroup(group);
              mlirAsyncRuntimeDropRef(group, 1);
            }),
            "");
  EXPECT_EQ(order.size(), kCount);
  EXPECT_TRUE(std::ranges::is_sorted(order, std::greater()));
  for (void *token : tokens)
    mlirAsyncRuntimeDropRef(token, 1);
}

} // namespace
} // namespace heddle::test
