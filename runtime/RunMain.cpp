// Hosts one run of a program, or a trial of a GPU.

#include "Device.h"
#include "Diagnostics.h"
#include "Faults.h"
#include "Threads.h"

#include <cerrno>
#include <cstdio>
#include <future>
#include <string>

using namespace heddle::runtime;

/// Host code often keeps whole arrays in memref.alloca.
static constexpr size_t kMainStackBytes = size_t{1} << 30;

void heddleRunMain(void (*body)(void *), void *argument, const char *where,
                   void (*showSource)(const char *where)) {
  setProgram({where, showSource});
  FaultHandlers handlers;
  pthread_join(startThread([=] { body(argument); }, kMainStackBytes), nullptr);
  currentDevice().finish();
  // Compiled code ignores what printf returns.
  if (std::fflush(stdout) != 0)
    failOutput(errno);
  if (std::ferror(stdout))
    failOutput(0);
  setProgram({});
}

const char *heddleTry(void (*body)(void *)) {
  constexpr std::chrono::seconds kPatience{20};
  // Never destroyed, since the thread may outlive the trial.
  static constinit thread_local std::promise<std::string> *ownOutcome = nullptr;
  auto *outcome = new std::promise<std::string>;
  std::future<std::string> ending = outcome->get_future();
  FaultHandlers handlers;
  pthread_detach(startThread([=] {
    ownOutcome = outcome;
    catchErrors([](const char *message) { ownOutcome->set_value(message); });
    body(nullptr);
    currentDevice().finish();
    outcome->set_value("");
  }));
  static std::string error;
  error = ending.wait_for(kPatience) == std::future_status::ready
              ? ending.get()
              : "it does not answer";
  leaveGpu();
  return error.empty() ? nullptr : error.c_str();
}
