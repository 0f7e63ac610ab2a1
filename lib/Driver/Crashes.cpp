// Outlives a crash of MLIR's own code.

#include "Crashes.h"
#include "heddle/Runtime/CallAbi.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ErrorHandling.h"

#include <csignal>
#include <fcntl.h>
#include <mutex>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace heddle;

static thread_local bool isGuarded = false;

bool heddle::survives(function_ref<void()> work) {
  static std::once_flag once;
  std::call_once(
      once, install_fatal_error_handler,
      [](void *, const char *reason, bool) {
        if (!isGuarded)
          errs() << "LLVM ERROR: " << reason << "\n";
        std::abort();
      },
      nullptr);
  abi::Function function = {};
  function.entry = [](void *const *values) {
    (*static_cast<function_ref<void()> *>(*values))();
  };
  void *value = &work;
  bool wasGuarded = std::exchange(isGuarded, true);
  bool hasEnded = !heddleInvoke(&function, &value);
  isGuarded = wasGuarded;
  return hasEnded;
}

bool heddle::isUnreadableBytecode(function_ref<void()> read, size_t bytes) {
  pid_t child = fork();
  if (child == 0) {
    rlim_t seconds = 2 + (bytes >> 20);
    rlimit time = {seconds, seconds};
    setrlimit(RLIMIT_CPU, &time);
    for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT})
      std::signal(signal, [](int) { _exit(1); });
    std::signal(SIGXCPU, SIG_IGN);
    // It may have been forked while another thread held a lock.
    std::signal(SIGALRM, SIG_DFL);
    alarm(10 * seconds);
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    read();
    _exit(0);
  }
  int status = 0;
  while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
    continue;
  return status != 0 && !(WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM);
}

std::string heddle::findCrashingLine(const MemoryBuffer &text,
                                     function_ref<void(SourceMgr &)> parse) {
  SmallVector<StringRef> lines(split(text.getBuffer(), '\n'));
  auto *first = partition_point(lines, [&](StringRef last) {
    SourceMgr sources;
    sources.AddNewSourceBuffer(
        MemoryBuffer::getMemBufferCopy(
            text.getBuffer().take_front(last.end() - text.getBufferStart())),
        {});
    return survives([&] { parse(sources); });
  });
  return (text.getBufferIdentifier() + ":" +
          Twine(std::min<size_t>(first - lines.begin() + 1, lines.size())) +
          ":1")
      .str();
}
