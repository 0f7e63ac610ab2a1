// What the ops of the mpi dialect call. The same code serves Open MPI and
// MPICH.
//
// Each function returns the position in kMpiErrors of its error's class. If
// `isChecked` is zero, an error ends the run instead.

#ifndef HEDDLE_RUNTIME_MPIABI_H
#define HEDDLE_RUNTIME_MPIABI_H

#include "heddle/Runtime/Abi.h"

#include <array>
#include <string_view>

namespace heddle::abi {

/// Those that these calls can give, in the order of Open MPI's numbers.
inline constexpr std::array<std::string_view, 18> kMpiErrors = {
    "MPI_SUCCESS",   "MPI_ERR_BUFFER", "MPI_ERR_COUNT",   "MPI_ERR_TYPE",
    "MPI_ERR_TAG",   "MPI_ERR_COMM",   "MPI_ERR_RANK",    "MPI_ERR_REQUEST",
    "MPI_ERR_ROOT",  "MPI_ERR_GROUP",  "MPI_ERR_OP",      "MPI_ERR_TOPOLOGY",
    "MPI_ERR_DIMS",  "MPI_ERR_ARG",    "MPI_ERR_UNKNOWN", "MPI_ERR_TRUNCATE",
    "MPI_ERR_OTHER", "MPI_ERR_INTERN"};

/// In the order of MPICH's numbers.
inline constexpr std::array<std::string_view, 10> kMpiReductions = {
    "MPI_MAX",  "MPI_MIN", "MPI_SUM", "MPI_PROD", "MPI_LAND",
    "MPI_BAND", "MPI_LOR", "MPI_BOR", "MPI_LXOR", "MPI_BXOR"};

enum class MpiNumber : int32_t { Signed, Unsigned, Float, Complex };

/// A program's numbers for these are Open MPI's.
inline constexpr int32_t kAnySource = -1, kNoProcess = -2;

/// 0 is the world.
using Communicator = int64_t;

struct MpiSite {
  const char *where;
  int64_t isChecked;
};

} // namespace heddle::abi

#define HEDDLE_MPI(NAME, ...)                                                  \
  HEDDLE_EXPORT int32_t heddleMpi##NAME(                                       \
      const heddle::abi::MpiSite *site __VA_OPT__(, ) __VA_ARGS__)

HEDDLE_MPI(Init);
HEDDLE_MPI(Finalize);
HEDDLE_MPI(Rank, heddle::abi::Communicator group, int32_t *rank);
HEDDLE_MPI(Size, heddle::abi::Communicator group, int32_t *size);
HEDDLE_MPI(Split, heddle::abi::Communicator group, int32_t color, int32_t key,
           heddle::abi::Communicator *part);
HEDDLE_MPI(Barrier, heddle::abi::Communicator group);
/// These block if `request` is null.
HEDDLE_MPI(Send, const heddle::abi::View *view, int32_t tag, int32_t peer,
           heddle::abi::Communicator group, int64_t *request);
HEDDLE_MPI(Receive, const heddle::abi::View *view, int32_t tag, int32_t peer,
           heddle::abi::Communicator group, int64_t *request);
HEDDLE_MPI(Wait, int64_t request);
/// `reduction` is a position in kMpiReductions.
HEDDLE_MPI(AllReduce, const heddle::abi::View *from,
           const heddle::abi::View *to, heddle::abi::Communicator group,
           int32_t reduction, heddle::abi::MpiNumber number);

#endif // HEDDLE_RUNTIME_MPIABI_H
