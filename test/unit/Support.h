// Calls the runtime as compiled code would, with lambdas for kernels.

#ifndef HEDDLE_TEST_UNIT_SUPPORT_H
#define HEDDLE_TEST_UNIT_SUPPORT_H

#include "heddle/Runtime/Abi.h"

#include <atomic>
#include <functional>
#include <gtest/gtest.h>
#include <unistd.h>
#include <vector>

#define EXPECT_FAILS(STATEMENT, PATTERN)                                       \
  EXPECT_EXIT(STATEMENT, testing::ExitedWithCode(1), PATTERN)

namespace heddle::test {

using namespace abi;

inline constexpr const char *kWhere = "op.mlir:1:2";
inline constexpr int64_t kFibers = PerThread | Yields;

struct Ordered {
  const Order *get() {
    order = {isAsync, std::ssize(dependencies), dependencies.data()};
    return &order;
  }

  bool isAsync = false;
  std::vector<Token> dependencies = {};
  Order order = {};
};

inline Ordered async(std::vector<Token> dependencies = {}) {
  return {true, std::move(dependencies)};
}

inline Token newStream() { return heddleWait(kWhere, async().get()); }

inline void wait(std::vector<Token> dependencies = {}) {
  heddleWait(kWhere, Ordered{false, std::move(dependencies)}.get());
}

inline LaunchShape shapeOf(int64_t blocks, int64_t threads = 1) {
  return {{blocks, 1, 1}, {threads, 1, 1}, {1, 1, 1}, 0};
}

class TestKernel {
public:
  using Body = std::function<void(const Context &)>;

  TestKernel(int64_t flags, Body body) : body(std::move(body)) {
    kernel.flags = flags;
  }

  Token launch(const LaunchShape &shape = shapeOf(1), Ordered order = {}) {
    const Body *argument = &body;
    Arguments arguments = {static_cast<const void *>(&argument),
                           sizeof(void *)};
    return heddleLaunch(kWhere, order.get(), &kernel, &shape, &arguments);
  }
  Token launch(Ordered order) { return launch(shapeOf(1), std::move(order)); }

  Kernel kernel{enter, "k", "kernel.mlir:3:4", 0, 0, 0, 0};

private:
  static void enter(const void *arguments, const Context *context) {
    (**static_cast<const Body *const *>(arguments))(*context);
  }

  Body body;
};

inline void spinUntil(const std::function<bool()> &condition) {
  while (!condition())
    heddleSpin();
}

struct TestView {
  template <typename T>
  TestView(T *data, std::vector<int64_t> sizes = {},
           std::vector<int64_t> strides = {})
      : sizes(std::move(sizes)), strides(std::move(strides)),
        view{data, sizeof(T), std::ssize(this->sizes), this->sizes.data(),
             this->strides.data()} {}

  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
  View view;
};

inline Token copy(const TestView &to, const TestView &from,
                  Ordered order = {}) {
  return heddleMemcpy(kWhere, order.get(), &to.view, &from.view);
}

template <typename T>
Token fill(const TestView &to, T value, Ordered order = {}) {
  return heddleMemset(kWhere, order.get(), &to.view, &value);
}

} // namespace heddle::test

#endif // HEDDLE_TEST_UNIT_SUPPORT_H
