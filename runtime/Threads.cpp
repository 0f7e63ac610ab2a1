// Starts OS threads, and keeps idle ones for reuse.

#include "Threads.h"

#include "Diagnostics.h"
#include "Faults.h"
#include "PerProcess.h"

#include <condition_variable>
#include <cstring>
#include <deque>
#include <memory>
#include <mutex>
#include <sys/mman.h>

namespace heddle::runtime {
namespace {

using Task = std::function<void()>;

/// Wide enough that a frame full of kernel buffers cannot step over it.
constexpr size_t kGuardBytes = 1 << 20;
/// A multiple of any page size.
constexpr size_t kFenceBytes = 64 << 10;

void *enterThread(void *argument) {
  std::unique_ptr<Task> body(static_cast<Task *>(argument));
  ensureSignalStack();
  // The thread's own variables lie above its stack. An overrun of a buffer on
  // the stack must fault before it reaches them, or it cannot be reported.
  char room[2 * kFenceBytes];
  void *fence = room;
  size_t bytes = sizeof(room);
  std::align(kFenceBytes, kFenceBytes, fence, bytes);
#ifndef __SANITIZE_ADDRESS__ // Its search for leaks reads whole stacks.
  mprotect(fence, kFenceBytes, PROT_NONE);
#endif
  (*body)();
  mprotect(fence, kFenceBytes, PROT_READ | PROT_WRITE);
  return nullptr;
}

class ThreadCache {
public:
  void run(Task task) {
    std::unique_lock lock(mutex);
    tasks.push_back(std::move(task));
    bool enoughThreads = tasks.size() <= idleThreads;
    if (!enoughThreads)
      ++idleThreads;
    lock.unlock();
    if (enoughThreads)
      arrived.notify_one();
    else
      pthread_detach(startThread([this] { serve(); }));
  }

private:
  [[noreturn]] void serve() {
    std::unique_lock lock(mutex);
    for (;;) {
      arrived.wait(lock, [&] { return !tasks.empty(); });
      Task task = std::move(tasks.front());
      tasks.pop_front();
      --idleThreads;
      lock.unlock();
      task();
      lock.lock();
      ++idleThreads;
    }
  }

  std::mutex mutex;
  std::condition_variable arrived;
  std::deque<Task> tasks;
  /// Includes threads that are still starting; never less than tasks.size().
  size_t idleThreads = 0;
};

} // namespace

pthread_t startThread(Task body, size_t stackBytes) {
  auto *argument = new Task(std::move(body));
  for (;; stackBytes /= 2) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stackBytes);
    pthread_attr_setguardsize(&attributes, kGuardBytes);
    pthread_t thread;
    int error = pthread_create(&thread, &attributes, enterThread, argument);
    pthread_attr_destroy(&attributes);
    if (!error)
      return thread;
    if (stackBytes <= kThreadStackBytes)
      fail(nullptr, "cannot start a thread: %s", std::strerror(error));
  }
}

void runConcurrently(Task task) {
  getPerProcess<ThreadCache>().run(std::move(task));
}

} // namespace heddle::runtime
