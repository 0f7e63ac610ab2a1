// The reference engine: runs a block one scalar thread at a time.

#ifndef HEDDLE_RUNTIME_CPU_REFERENCEENGINE_H
#define HEDDLE_RUNTIME_CPU_REFERENCEENGINE_H

#include "CPU/Collectives.h"
#include "CPU/Launch.h"

namespace heddle::runtime::cpu {

/// Runs the block that `context` names, keeping its threadId up to date.
void runReferenceBlock(const Launch &launch, abi::Context &context);

/// The lane of the thread that is running.
int32_t getRunningLane();

/// Makes the running thread wait for the Gather `request`, until all its
/// members have one with the same `key` and members.
void waitForMembers(int32_t key, const Request &request);

} // namespace heddle::runtime::cpu

#endif // HEDDLE_RUNTIME_CPU_REFERENCEENGINE_H
