// Turns what the program does with memory into events.

#ifndef HEDDLE_RUNTIME_CHECK_MEMORYEVENTS_H
#define HEDDLE_RUNTIME_CHECK_MEMORYEVENTS_H

#include "Check/Checker.h"

namespace heddle::runtime::check {

/// These send their events, and then do the work if that is safe.
void copy(Site &site, Agent &agent, const abi::View &to, const abi::View &from);
void fill(Site &site, Agent &agent, const abi::View &to, const void *element);
void deallocate(Site &site, Agent &agent, Buffer &buffer);

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_MEMORYEVENTS_H
