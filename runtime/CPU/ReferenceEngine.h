// The reference engine: runs a block one scalar thread at a time.

#ifndef HEDDLE_RUNTIME_CPU_REFERENCEENGINE_H
#define HEDDLE_RUNTIME_CPU_REFERENCEENGINE_H

#include "CPU/Launch.h"

namespace heddle::runtime::cpu {

/// Runs the block that `context` names, keeping its threadId up to date.
void runReferenceBlock(const Launch &launch, abi::Context &context);

} // namespace heddle::runtime::cpu

#endif // HEDDLE_RUNTIME_CPU_REFERENCEENGINE_H
