// The reference engine: runs a block one scalar thread at a time.

#ifndef HEDDLE_RUNTIME_CPU_REFERENCEENGINE_H
#define HEDDLE_RUNTIME_CPU_REFERENCEENGINE_H

#include "CPU/Collectives.h"
#include "CPU/Launch.h"

namespace heddle::runtime::cpu {

/// Runs the block that `context` names, keeping its threadId up to date.
void runReferenceBlock(const Launch &launch, abi::Context &context);

/// Forgets the block that an error has cut short on this thread, if any.
void abandonReferenceBlock();

const Launch &getRunningLaunch();
/// The linear id of the thread that is running.
int32_t getRunningThread();
inline int32_t getRunningLane() {
  return getRunningThread() %
         static_cast<int32_t>(getRunningLaunch().kernel.subgroupSize);
}
/// Differs for each block that this OS thread runs.
uint64_t getBlockSerial();

/// Makes the running thread wait until others make `condition` true. If none is
/// left that could, the run ends at `where`.
void waitUntil(const char *where, const std::function<bool()> &condition);

/// Makes the running thread wait for the Gather `request`, until all its
/// members have one with the same `key` and members. Without members, `key` is
/// a site.
void gather(int32_t key, const Request &request);

} // namespace heddle::runtime::cpu

#endif // HEDDLE_RUNTIME_CPU_REFERENCEENGINE_H
