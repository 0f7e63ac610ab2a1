// Calls a program's functions for others.

#ifndef HEDDLE_RUNTIME_FUNCTIONS_H
#define HEDDLE_RUNTIME_FUNCTIONS_H

#include "Call.h"
#include "Faults.h"

namespace heddle::runtime {

/// What a Call that has ended returns: null, or its error.
const char *concludeCall(const Call &call);

/// Runs `work` as a Call, and waits for all that it starts. Returns as
/// heddleInvoke does.
const char *runAsCall(const char *where, const auto &work) {
  catchFaultsOfCalls();
  Call call;
  call.where = where;
  Call::attempt(&call, Call::Scope::Caller, [&] {
    work();
    call.finish();
  });
  return concludeCall(call);
}

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_FUNCTIONS_H
