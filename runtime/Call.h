// Lets an error end one call into a program, and not the process.

#ifndef HEDDLE_RUNTIME_CALL_H
#define HEDDLE_RUNTIME_CALL_H

#include <array>
#include <atomic>
#include <cstdarg>
#include <cstddef>

namespace heddle::runtime {

class Device;

/// What the threads that work for one call share.
class Call {
public:
  /// Where an error on a thread goes.
  enum class Scope {
    /// The thread that made the call. It waits for the others.
    Caller,
    /// An async op or task.
    Helper,
    /// Blocks of a kernel, which hold no lock but may be on a fiber.
    Blocks,
  };

  /// The one that this thread works for. Null if errors end the process.
  static Call *getCurrent() { return current; }

  /// Runs `work` for `call`, which may be null. Returns false if an error cut
  /// it short.
  template <typename Work>
  static bool attempt(Call *call, Scope scope, const Work &work) {
    if (call)
      return call->run(
          scope,
          [](const void *erased) { (*static_cast<const Work *>(erased))(); },
          &work);
    work();
    return true;
  }

  /// Leaves the innermost `attempt` if any thread has had an error.
  static void stopIfFailed() {
    if (current && current->hasFailed()) [[unlikely]]
      stop();
  }
  /// Leaves the innermost `attempt`. The runtime's frames are unwound, unless a
  /// signal has interrupted them.
  [[noreturn]] static void stop();
  static void noteSignal();

  bool hasFailed() const { return reporter.load(std::memory_order_relaxed); }
  /// Only the first error gets its text in.
  void addToError(const char *format, va_list arguments);
  [[noreturn]] void endError();
  const char *getError() const { return error.data(); }

  /// These stand around work that another thread does.
  void addHelper() { ++numHelpers; }
  void removeHelper();
  /// Waits for the helpers and the GPU.
  void finish();

  /// Stands in for a null `where`.
  const char *where = nullptr;
  /// Null for the CPU.
  std::atomic<Device *> gpu = nullptr;

private:
  bool run(Scope scope, void (*work)(const void *), const void *argument);

  static inline constinit thread_local Call *current = nullptr;

  std::atomic<int> reporter = 0;
  std::atomic<int> numHelpers = 0;
  size_t errorBytes = 0;
  /// A signal handler cannot allocate.
  std::array<char, 8192> error;
};

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_CALL_H
