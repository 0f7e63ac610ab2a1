// Runs a launch on the reference engine, and follows its threads.

#ifndef HEDDLE_RUNTIME_CHECK_CHECKEDLAUNCH_H
#define HEDDLE_RUNTIME_CHECK_CHECKEDLAUNCH_H

#include "Check/Timeline.h"

namespace heddle::runtime::check {

/// Call it without the checker's lock.
void runLaunch(Op &op, abi::Kernel &kernel, const void *arguments);

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_CHECKEDLAUNCH_H
