// Spreads the blocks of a launch over threads.

#ifndef HEDDLE_RUNTIME_CPU_LAUNCH_H
#define HEDDLE_RUNTIME_CPU_LAUNCH_H

#include "Call.h"
#include "heddle/Runtime/Abi.h"

namespace heddle::runtime::cpu {

class BlockObserver;

struct Launch {
  abi::Kernel &kernel;
  const abi::LaunchShape &shape;
  const void *arguments;
  BlockObserver *observer = nullptr;
  Call *call = Call::getCurrent();

  int64_t numBlocks() const {
    return shape.grid[0] * shape.grid[1] * shape.grid[2];
  }
};

/// Runs a launch whose blocks never wait for anything outside themselves.
void run(const Launch &launch);

} // namespace heddle::runtime::cpu

#endif // HEDDLE_RUNTIME_CPU_LAUNCH_H
