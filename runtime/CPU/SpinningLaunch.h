// Runs launches whose blocks may wait for each other by polling memory.

#ifndef HEDDLE_RUNTIME_CPU_SPINNINGLAUNCH_H
#define HEDDLE_RUNTIME_CPU_SPINNINGLAUNCH_H

#include "CPU/Launch.h"

namespace heddle::runtime::cpu {

/// Starts the blocks one at a time and in order, and adds threads when all the
/// running blocks are polling.
void runSpinning(const Launch &launch);

/// Called each time that the block on this thread has polled in vain.
void backOff();

} // namespace heddle::runtime::cpu

#endif // HEDDLE_RUNTIME_CPU_SPINNINGLAUNCH_H
