// Turns fatal signals into error messages.

#include "Faults.h"

#include "Activity.h"
#include "Call.h"
#include "Diagnostics.h"

#include <array>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <memory>
#include <span>
#include <unistd.h>

namespace heddle::runtime {
namespace {

class SignalStack {
public:
  SignalStack() {
    stack_t stack{.ss_sp = memory.get(), .ss_flags = 0, .ss_size = kBytes};
    sigaltstack(&stack, &previous);
  }
  ~SignalStack() { sigaltstack(&previous, nullptr); }

private:
  /// Enough for showSource, which runs in the handler.
  static constexpr size_t kBytes = 256 << 10;

  std::unique_ptr<char[]> memory{new char[kBytes]};
  stack_t previous;
};

/// Whether the interrupted code had no stack left.
bool isStackExhausted([[maybe_unused]] const ucontext_t &context) {
#if defined(__x86_64__)
  uintptr_t pointer = context.uc_mcontext.gregs[REG_RSP];
#elif defined(__aarch64__)
  uintptr_t pointer = context.uc_mcontext.sp;
#else
  auto pointer = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
#endif
  // A push or a leaf function writes this far below the stack pointer. A system
  // call can try the address without faulting.
  constexpr uintptr_t kRedZone = 512;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it comes from a register.
  return access(reinterpret_cast<char *>(pointer - kRedZone), F_OK) != 0 &&
         errno == EFAULT;
}

const char *describe(const siginfo_t &info, const ucontext_t &context,
                     std::span<char> buffer) {
  switch (info.si_signo) {
  case SIGFPE:
    return info.si_code == FPE_INTDIV ? "integer division by zero or overflow"
                                      : "arithmetic exception";
  case SIGILL:
    return "trap or illegal instruction";
  case SIGTRAP:
    return "trap";
  case SIGABRT:
    return "aborted";
  default:
    if (isStackExhausted(context))
      return "stack overflow";
    if (info.si_code == SI_KERNEL)
      return "invalid memory access at a misaligned or impossible address";
    std::snprintf(buffer.data(), buffer.size(),
                  "invalid memory access at 0x%" PRIxPTR,
                  reinterpret_cast<uintptr_t>(info.si_addr));
    return buffer.data();
  }
}

void notePlace(const Occupation &activity) {
  const int64_t *block = activity.context->blockId;
  const int64_t *thread = activity.context->threadId;
  int64_t lastX = activity.context->blockEndX - 1;
#define ID "[%" PRId64 ",%" PRId64 ",%" PRId64 "]"
  if (activity.kernel->flags & abi::PerThread)
    addNote(activity.where, "in block " ID ", thread " ID, block[0], block[1],
            block[2], thread[0], thread[1], thread[2]);
  else if (lastX == block[0])
    addNote(activity.where, "in block " ID, block[0], block[1], block[2]);
  else
    addNote(activity.where, "in one of the blocks " ID " to " ID, block[0],
            block[1], block[2], lastX, block[1], block[2]);
#undef ID
}

[[noreturn]] void reportFault(const char *where, const char *fault) {
  const Occupation &activity = Activity::current;
  if (!activity.kernel)
    fail(where, "host code faulted: %s", fault);
  beginError(where, "kernel '%s' faulted: %s", activity.kernel->name, fault);
  notePlace(activity);
  endError();
}

void handleSignal(int signal, siginfo_t *info, void *context) {
  if (signal == SIGPIPE || signal == SIGXFSZ)
    failOutput(signal == SIGPIPE ? EPIPE : EFBIG);
  if (signal == SIGHUP || signal == SIGINT || signal == SIGTERM)
    fail(nullptr, "the run was interrupted");

  char buffer[64];
  reportFault(Activity::current.where,
              describe(*info, *static_cast<ucontext_t *>(context), buffer));
}

constexpr std::array kFaults = {SIGSEGV, SIGBUS,  SIGFPE,
                                SIGILL,  SIGTRAP, SIGABRT};

/// Returns the action that it replaces.
struct sigaction install(int signal,
                         void (*handler)(int, siginfo_t *, void *)) {
  struct sigaction action = {}, old = {};
  action.sa_sigaction = handler;
  // Without SA_NODEFER a fault in the handler would kill the process.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaction(signal, &action, &old);
  return old;
}

/// What the process did about each signal, before its first Call.
std::array<struct sigaction, NSIG> hostActions;

void handleSignalOfCall(int signal, siginfo_t *info, void *context) {
  if (Call::getCurrent()) {
    Call::noteSignal();
    handleSignal(signal, info, context);
  }
  const struct sigaction &action = hostActions[signal];
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    sigaction(signal, &action, nullptr);
    raise(signal);
  } else if (action.sa_flags & SA_SIGINFO) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
}

} // namespace

void catchFaultsOfCalls() {
  [[maybe_unused]] static const bool isInstalled = [] {
    for (int signal : kFaults)
      hostActions[signal] = install(signal, handleSignalOfCall);
    return true;
  }();
  ensureSignalStack();
}

void keepingFaultHandlers(const std::function<void()> &work) {
  std::array<struct sigaction, NSIG> actions{};
  for (int signal : kFaults)
    sigaction(signal, nullptr, &actions[signal]);
  work();
  for (int signal : kFaults)
    sigaction(signal, &actions[signal], nullptr);
}

FaultHandlers::FaultHandlers() {
  for (int signal : kFaults)
    previous.emplace_back(signal, install(signal, handleSignal));
  for (int signal : {SIGPIPE, SIGXFSZ})
    previous.emplace_back(signal, install(signal, handleSignal));
  // What has been printed, or found by the checker, must not be lost.
  for (int signal : {SIGHUP, SIGINT, SIGTERM})
    if (struct sigaction old = install(signal, handleSignal);
        old.sa_handler == SIG_IGN)
      sigaction(signal, &old, nullptr);
    else
      previous.emplace_back(signal, old);
}

FaultHandlers::~FaultHandlers() {
  for (const auto &[signal, action] : previous)
    sigaction(signal, &action, nullptr);
}

void ensureSignalStack() { thread_local SignalStack stack; }

void failOutput(int error) {
  fail(nullptr, "cannot write to standard output: %s",
       error ? std::strerror(error) : "some output was lost");
}

} // namespace heddle::runtime

void heddleDividedByZero(const char *where) {
  heddle::runtime::reportFault(where, "integer division by zero");
}

void heddleAllocationFailed(const char *where) {
  heddle::runtime::reportFault(where, "out of memory, or a negative size");
}

void heddleAdoptThread() { heddle::runtime::ensureSignalStack(); }
