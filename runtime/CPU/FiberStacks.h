// The stacks for the threads of one block.

#ifndef HEDDLE_RUNTIME_CPU_FIBERSTACKS_H
#define HEDDLE_RUNTIME_CPU_FIBERSTACKS_H

#include <boost/context/stack_context.hpp>
#include <cstddef>

namespace heddle::runtime::cpu {

/// One lazily committed mapping, with a guard region below each stack.
class FiberStacks {
public:
  /// Boost.Context's StackAllocator, for one stack that stays in the pool.
  struct Loan {
    boost::context::stack_context stack;
    boost::context::stack_context allocate() { return stack; }
    void deallocate(boost::context::stack_context &) {}
  };

  FiberStacks() = default;
  FiberStacks(const FiberStacks &) = delete;
  ~FiberStacks() { release(); }

  /// Makes sure of `count` stacks of `bytes` each; false if memory is short.
  /// No stack may be in use.
  bool reserve(size_t count, size_t bytes);
  Loan operator[](size_t index) const;

private:
  void guard(char *region);
  void release();

  char *memory = nullptr;
  size_t numStacks = 0;
  /// Of a stack and its guard.
  size_t slotBytes = 0;
  long numProtected = 0;
};

} // namespace heddle::runtime::cpu

#endif // HEDDLE_RUNTIME_CPU_FIBERSTACKS_H
