// What an MPI launcher tells a process of its place, before MPI starts.
//
// The names are those of Open MPI, of MPICH's Hydra and of Slurm.

#include "Ranks.h"

#include <algorithm>
#include <cstdlib>
#include <initializer_list>

namespace heddle::runtime {

static const char *findAny(std::initializer_list<const char *> names) {
  for (const char *name : names)
    if (const char *value = std::getenv(name))
      return value;
  return nullptr;
}

static int64_t atLeast(int64_t least, const char *text) {
  return text ? std::max<int64_t>(least, std::strtol(text, nullptr, 10))
              : least;
}

int64_t getLocalRank() {
  return atLeast(0, findAny({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                             "SLURM_LOCALID"}));
}

int64_t getNumLocalRanks() {
  return atLeast(1, findAny({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                             "SLURM_STEP_TASKS_PER_NODE"}));
}

const char *findRankName() {
  return findAny({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"});
}

} // namespace heddle::runtime
