// Hosts one run of a program, or a trial of a GPU.

#include "Device.h"
#include "Diagnostics.h"
#include "Faults.h"
#include "Functions.h"
#include "Tasks.h"
#include "Threads.h"
#include "heddle/Runtime/CallAbi.h"

#include <cerrno>
#include <cstdio>
#include <future>
#include <string>

using namespace heddle::runtime;

/// Host code often keeps whole arrays in memref.alloca.
static constexpr size_t kMainStackBytes = size_t{1} << 30;

void heddleFinish() {
  waitForTasks();
  currentDevice().finish();
}

void heddleRunMain(void (*body)(void *), void *argument, const char *where,
                   void (*showSource)(const char *where)) {
  setProgram({where, showSource});
  FaultHandlers handlers;
  pthread_join(startThread([=] { body(argument); }, kMainStackBytes), nullptr);
  heddleFinish();
  // Compiled code ignores what printf returns.
  if (std::fflush(stdout) != 0)
    failOutput(errno);
  if (std::ferror(stdout))
    failOutput(0);
  setProgram({});
}

const char *heddleTry(void (*body)(void *)) {
  constexpr std::chrono::seconds kPatience{20};
  // The thread may outlive the trial.
  auto outcome = std::make_shared<std::promise<std::string>>();
  std::future<std::string> ending = outcome->get_future();
  pthread_detach(startThread([=] {
    const char *error = runAsCall(nullptr, [&] { body(nullptr); });
    outcome->set_value(error ? error : "");
  }));
  thread_local std::string error;
  error = ending.wait_for(kPatience) == std::future_status::ready
              ? ending.get()
              : "it does not answer";
  // The caller's message has no use for the place, or for the notes.
  constexpr std::string_view kStart = " error: ";
  if (size_t at = error.find(kStart); at != std::string::npos)
    error = error.substr(0, error.find('\n')).substr(at + kStart.size());
  return error.empty() ? nullptr : error.c_str();
}
