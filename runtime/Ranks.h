// What an MPI launcher tells a process of its place, before MPI starts.

#ifndef HEDDLE_RUNTIME_RANKS_H
#define HEDDLE_RUNTIME_RANKS_H

#include <cstdint>

namespace heddle::runtime {

/// Among the job's ranks on this machine. Without a launcher, 0 of 1.
int64_t getLocalRank();
int64_t getNumLocalRanks();

/// Its number in the whole job, or null.
const char *findRankName();

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_RANKS_H
