// Runs the tasks of the async dialect.

#include "Tasks.h"

#include "Call.h"
#include "PerProcess.h"
#include "Threads.h"
#include "heddle/Runtime/Abi.h"

#include <condition_variable>
#include <deque>

namespace heddle::runtime {
namespace {

constinit thread_local bool isInTask = false;

class TaskPool {
public:
  void add(std::function<void()> work) {
    Call *call = Call::getCurrent();
    if (call)
      call->addHelper();
    std::lock_guard lock(mutex);
    queue.push_back({std::move(work), call});
    startThreadIfRoom();
  }

  void countBlocked(int64_t change) {
    std::lock_guard lock(mutex);
    numBlocked += change;
    startThreadIfRoom();
  }

  void waitUntilIdle() {
    std::unique_lock lock(mutex);
    idle.wait(lock, [&] { return numThreads == 0; });
  }

private:
  struct Task {
    std::function<void()> work;
    Call *call;
  };

  /// Programs expect two tasks to overlap, even on one core.
  static constexpr int64_t kLeastThreads = 2;

  void startThreadIfRoom() {
    if (queue.empty() ||
        numThreads - numBlocked >= std::max(heddleWorkerCount(), kLeastThreads))
      return;
    runConcurrently([this] { serve(); });
    ++numThreads;
  }

  void serve() {
    isInTask = true;
    std::unique_lock lock(mutex);
    while (!queue.empty()) {
      Task task = std::move(queue.front());
      queue.pop_front();
      lock.unlock();
      if (!task.call || !task.call->hasFailed())
        Call::attempt(task.call, Call::Scope::Helper, task.work);
      if (task.call)
        task.call->removeHelper();
      lock.lock();
    }
    isInTask = false;
    if (--numThreads == 0)
      idle.notify_all();
  }

  std::mutex mutex;
  std::condition_variable idle;
  std::deque<Task> queue;
  int64_t numThreads = 0, numBlocked = 0;
};

} // namespace

void startTask(std::function<void()> task) {
  getPerProcess<TaskPool>().add(std::move(task));
}

BlockedThread::BlockedThread() {
  if (isInTask)
    getPerProcess<TaskPool>().countBlocked(1);
}

BlockedThread::~BlockedThread() {
  if (isInTask)
    getPerProcess<TaskPool>().countBlocked(-1);
}

void waitForTasks() { getPerProcess<TaskPool>().waitUntilIdle(); }

} // namespace heddle::runtime
