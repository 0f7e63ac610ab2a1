// Hosts one run of a program.

#include "Device.h"
#include "Diagnostics.h"
#include "Faults.h"
#include "Threads.h"

#include <cerrno>
#include <cstdio>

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
