// Lets the checker follow what the reference engine does.

#ifndef HEDDLE_RUNTIME_CPU_BLOCKOBSERVER_H
#define HEDDLE_RUNTIME_CPU_BLOCKOBSERVER_H

#include "CPU/Collectives.h"

namespace heddle::runtime::cpu {

/// Is called on the OS thread that runs the block.
class BlockObserver {
public:
  virtual void beginBlock(const abi::Context &context) = 0;
  virtual void endBlock() = 0;
  /// The thread with this linear id runs next.
  virtual void switchTo(int32_t thread) = 0;
  /// These threads wait at the same place, and are about to go on. At a
  /// barrier, those at other barriers go on too.
  virtual void meet(std::span<const Request *const> requests) = 0;
  /// Calls `backOff` while other blocks may run.
  virtual void pause(void (*backOff)()) = 0;
  /// A count that stands still while all threads do nothing but poll.
  virtual uint64_t getProgress() = 0;

protected:
  ~BlockObserver() = default;
};

} // namespace heddle::runtime::cpu

#endif // HEDDLE_RUNTIME_CPU_BLOCKOBSERVER_H
