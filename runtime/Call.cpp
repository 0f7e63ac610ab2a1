// Lets an error end one call into a program, and not the process.

// The checked longjmp refuses to leave a fiber's stack.
#undef _FORTIFY_SOURCE

#include "Call.h"

#include "Device.h"

#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <unistd.h>
#include <unwind.h>
#include <utility>

namespace heddle::runtime {
namespace {

struct Recovery {
  sigjmp_buf place;
  bool unwinds, waits;
  _Unwind_Exception exception;
};

constinit thread_local Recovery *innermost = nullptr;

[[noreturn]] void jump() {
  // Others may still be using buffers on the stack that is about to go.
  if (std::exchange(innermost->waits, false))
    Call::getCurrent()->finish();
  siglongjmp(innermost->place, 1);
}

/// Compiled code has no unwind tables, so it looks like the stack's end.
_Unwind_Reason_Code visitFrame(int, _Unwind_Action actions,
                               _Unwind_Exception_Class, _Unwind_Exception *,
                               _Unwind_Context *frame, void *) {
  if (actions & _UA_END_OF_STACK ||
      _Unwind_GetCFA(frame) > reinterpret_cast<uintptr_t>(innermost))
    jump();
  return _URC_NO_REASON;
}

} // namespace

bool Call::run(Scope scope, void (*work)(const void *), const void *argument) {
  Recovery recovery;
  recovery.unwinds = scope != Scope::Blocks;
  recovery.waits = scope == Scope::Caller;
  Recovery *outer = std::exchange(innermost, &recovery);
  Call *outerCall = std::exchange(current, this);
  volatile bool hasEnded = false;
  // NOLINTNEXTLINE(modernize-avoid-setjmp-longjmp)
  if (sigsetjmp(recovery.place, /*savemask=*/0) == 0) {
    work(argument);
    hasEnded = true;
  }
  innermost = outer;
  current = outerCall;
  return hasEnded;
}

void Call::stop() {
  // As pthread_exit does, so that locks are released.
  if (innermost->unwinds) {
    innermost->exception = {};
    _Unwind_ForcedUnwind(&innermost->exception, visitFrame, nullptr);
  }
  jump();
}

void Call::noteSignal() { innermost->unwinds = false; }

void Call::addToError(const char *format, va_list arguments) {
  int first = 0;
  if (!reporter.compare_exchange_strong(first, gettid()) && first != gettid())
    return;
  int bytes = std::vsnprintf(&error[errorBytes], error.size() - errorBytes,
                             format, arguments);
  errorBytes = std::min(errorBytes + bytes, error.size() - 1);
}

void Call::endError() {
  int own = gettid();
  reporter.compare_exchange_strong(own, -1);
  stop();
}

void Call::removeHelper() {
  if (--numHelpers == 0)
    numHelpers.notify_all();
}

void Call::finish() {
  while (int left = numHelpers)
    numHelpers.wait(left);
  if (Device *device = gpu.exchange(nullptr))
    device->finish();
}

} // namespace heddle::runtime
