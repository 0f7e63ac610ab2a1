// Runs blocks of one launch on the current thread, with either engine.

#ifndef HEDDLE_RUNTIME_CPU_BLOCKRUNNER_H
#define HEDDLE_RUNTIME_CPU_BLOCKRUNNER_H

#include "Activity.h"
#include "CPU/Launch.h"

namespace heddle::runtime::cpu {

class BlockRunner {
public:
  explicit BlockRunner(const Launch &launch);

  /// Runs the blocks from `begin` up to `end`, numbered with x fastest. Once
  /// the launch's call has failed, it runs none.
  void run(int64_t begin, int64_t end);

private:
  void runBlocks(int64_t begin, int64_t end);

  const Launch &launch;
  abi::Context &context;
  Activity activity;
  bool hasMemory = false;
};

} // namespace heddle::runtime::cpu

#endif // HEDDLE_RUNTIME_CPU_BLOCKRUNNER_H
