// Decides how many threads share the blocks of a launch.

#include "Diagnostics.h"
#include "Ranks.h"
#include "heddle/Runtime/Abi.h"

#include <algorithm>
#include <charconv>
#include <cinttypes>
#include <cstring>
#include <fstream>
#include <sched.h>
#include <string>
#include <thread>
#include <unistd.h>

using namespace heddle::runtime;

static constexpr int64_t kMaxWorkers = 1024;

static int64_t parseWorkerCount(const char *text) {
  int64_t count = 0;
  const char *end = text + std::strlen(text);
  if (std::from_chars(text, end, count).ptr != end || count < 1 ||
      count > kMaxWorkers)
    fail("heddle",
         "HEDDLE_THREADS is '%s', but must be a number from 1 to %" PRId64,
         text, kMaxWorkers);
  return count;
}

static int64_t allowedProcessors(pid_t process) {
  cpu_set_t set;
  if (sched_getaffinity(process, sizeof(set), &set) == 0)
    return CPU_COUNT(&set);
  return std::max(1u, std::thread::hardware_concurrency());
}

/// The processors' worth of time that one cgroup grants, rounded up.
static int64_t quotaOf(const std::string &directory) {
  int64_t quota = 0, period = 0;
  if (std::ifstream version2{directory + "/cpu.max"}) {
    version2 >> quota >> period;
  } else {
    std::ifstream(directory + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(directory + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? (quota + period - 1) / period : kMaxWorkers;
}

/// The least quota of this process's cgroups and their ancestors.
static int64_t cgroupQuota() {
  int64_t least = kMaxWorkers;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(groups, id, ':') &&
       std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    if (!controllers.empty() &&
        ("," + controllers + ",").find(",cpu,") == std::string::npos)
      continue;
    std::string root =
        controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu";
    for (path += '/'; path.find('/') != std::string::npos;) {
      path.erase(path.rfind('/'));
      least = std::min(least, quotaOf(root + path));
    }
  }
  return least;
}

/// The ranks of a job split what their launcher has. It may also have bound
/// each to fewer cores.
static int64_t getShare() {
  int64_t own = allowedProcessors(0), ranks = getNumLocalRanks();
  int64_t all =
      std::min(ranks > 1 ? std::max(own, allowedProcessors(getppid())) : own,
               cgroupQuota());
  return std::clamp<int64_t>(all / ranks + (getLocalRank() < all % ranks), 1,
                             own);
}

int64_t heddleWorkerCount() {
  static const int64_t count = [] {
    const char *text = std::getenv("HEDDLE_THREADS");
    return text && *text ? parseWorkerCount(text) : getShare();
  }();
  return count;
}
