// Turns fatal signals into error messages.

#ifndef HEDDLE_RUNTIME_FAULTS_H
#define HEDDLE_RUNTIME_FAULTS_H

#include <csignal>
#include <functional>
#include <utility>
#include <vector>

namespace heddle::runtime {

/// Handles the process's fatal signals for as long as it lives.
class FaultHandlers {
public:
  FaultHandlers();
  FaultHandlers(const FaultHandlers &) = delete;
  ~FaultHandlers();

private:
  std::vector<std::pair<int, struct sigaction>> previous;
};

/// From now on, a fault ends the thread's Call. On a thread that has none, it
/// goes to the handler that was there before.
void catchFaultsOfCalls();

/// Undoes what `work` does to the handlers of faults.
void keepingFaultHandlers(const std::function<void()> &work);

/// Gives this thread a signal stack, so that it can report a stack overflow.
void ensureSignalStack();

/// Reports that a write to stdout failed with `error`, or 0 if it is not known.
[[noreturn]] void failOutput(int error);

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_FAULTS_H
