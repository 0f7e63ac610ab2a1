// Runs the tasks of the async dialect.

#ifndef HEDDLE_RUNTIME_TASKS_H
#define HEDDLE_RUNTIME_TASKS_H

#include <functional>

namespace heddle::runtime {

/// Runs `task` on some thread, for the caller's Call.
void startTask(std::function<void()> task);

/// While this lives the thread may wait for a task, so another takes its place.
struct BlockedThread {
  BlockedThread();
  BlockedThread(const BlockedThread &) = delete;
  ~BlockedThread();
};

/// Returns once no task is queued or running.
void waitForTasks();

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_TASKS_H
