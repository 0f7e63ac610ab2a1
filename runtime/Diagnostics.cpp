// Ends the run with one error message.

#include "Diagnostics.h"

#include "Call.h"
#include "Ranks.h"
#include "heddle/Runtime/Abi.h"

#include <atomic>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <unistd.h>

namespace heddle::runtime {
namespace {

constexpr int kStdoutLockMilliseconds = 500;
constexpr unsigned kReportSeconds = 10;

Program program;
std::atomic<int (*)()> failureListener;

/// Returns in the first thread to fail; later ones wait for it to exit.
void claimReport() {
  static std::atomic<pid_t> reporter = 0;
  pid_t first = 0;
  if (reporter.compare_exchange_strong(first, gettid()))
    return;
  if (first == gettid())
    endError(); // The report itself faulted.
  for (;;)
    pause();
}

/// Flushes stdout and keeps it locked, so that nothing follows the error.
void finishStdout() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // A thread that faulted inside printf will never give the lock up.
  for (int i = 0; i < kStdoutLockMilliseconds && ftrylockfile(stdout); ++i)
    usleep(1000);
  fflush_unlocked(stdout);
}

void printList(const char *format, va_list arguments) {
  if (Call *call = Call::getCurrent())
    call->addToError(format, arguments);
  else
    std::vfprintf(stderr, format, arguments);
}

[[gnu::format(printf, 1, 2)]] void print(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  printList(format, arguments);
  va_end(arguments);
}

void printLine(const char *where, const char *severity, const char *format,
               va_list arguments) {
  if (Call *call = Call::getCurrent(); call && !where)
    where = call->where;
  if (!where)
    where = program.where ? program.where : "heddle";
  print("%s: %s: ", where, severity);
  printList(format, arguments);
  print("\n");
}

void printError(const char *where, const char *format, va_list arguments) {
  if (Call::getCurrent())
    return printLine(where, "error", format, arguments);
  claimReport();
  finishStdout();
  // showSource may need a lock that a faulted thread holds, such as malloc's.
  std::signal(SIGALRM, [](int) { endError(); });
  alarm(kReportSeconds);
  printLine(where, "error", format, arguments);
  const char *source = where ? where : program.where;
  if (source && program.showSource)
    program.showSource(source);
}

} // namespace

void setProgram(Program newProgram) { program = newProgram; }

void fail(const char *where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  printError(where, format, arguments);
  va_end(arguments);
  endError();
}

void beginError(const char *where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  printError(where, format, arguments);
  va_end(arguments);
}

void addNote(const char *where, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  printLine(where, "note", format, arguments);
  va_end(arguments);
}

// Not exit: other threads are still running kernels.
void endError() {
  if (Call *call = Call::getCurrent())
    call->endError();
  if (const char *rank = findRankName())
    print("heddle: note: on rank %s\n", rank);
  // Only once, since the listener may fault too.
  int (*listener)() = failureListener.exchange(nullptr);
  _exit(listener ? listener() : 1);
}

} // namespace heddle::runtime

void heddleListenToFailure(int (*listener)()) {
  heddle::runtime::failureListener = listener;
}
