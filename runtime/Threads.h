// Starts OS threads, and keeps idle ones for reuse.

#ifndef HEDDLE_RUNTIME_THREADS_H
#define HEDDLE_RUNTIME_THREADS_H

#include <functional>
#include <pthread.h>

namespace heddle::runtime {

inline constexpr size_t kThreadStackBytes = 8 << 20;

/// Starts a thread that can report faults. It gets a smaller stack than asked
/// for if the system refuses, but at least kThreadStackBytes.
pthread_t startThread(std::function<void()> body,
                      size_t stackBytes = kThreadStackBytes);

/// Runs `task` on an idle thread, or else a new one. Since it never queues
/// behind another task, tasks may wait for each other.
void runConcurrently(std::function<void()> task);

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_THREADS_H
