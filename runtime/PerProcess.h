// State that goes with the process's threads.

#ifndef HEDDLE_RUNTIME_PERPROCESS_H
#define HEDDLE_RUNTIME_PERPROCESS_H

#include <atomic>
#include <mutex>
#include <pthread.h>

namespace heddle::runtime {

/// The one `T`. It is never destroyed, since threads may outlive main. The
/// child of a fork, which has none of those threads, makes a new one.
template <typename T>
T &getPerProcess() {
  static constinit std::atomic<T *> instance = nullptr;
  if (T *made = instance.load(std::memory_order_acquire)) [[likely]]
    return *made;
  static constinit std::mutex mutex;
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { mutex.lock(); }, [] { mutex.unlock(); },
                     [] {
                       instance = nullptr;
                       mutex.unlock();
                     });
  std::lock_guard lock(mutex);
  if (!instance)
    instance = new T;
  return *instance;
}

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_PERPROCESS_H
