// Loads Open MPI or MPICH, whose handles and constants differ.

#ifndef HEDDLE_RUNTIME_MPI_LIBRARY_H
#define HEDDLE_RUNTIME_MPI_LIBRARY_H

#include "heddle/Runtime/MpiAbi.h"

#include <string>

namespace heddle::runtime::mpi {

/// A pointer in Open MPI. In MPICH it is an int, which is the low half of this
/// both in a register and in memory.
using Handle = intptr_t;

class Library {
public:
  /// Loads the one that started the job, and starts MPI. Failing that, it ends
  /// the run at `where`.
  static const Library &get(const char *where);

  template <typename... Args>
  int call(const char *name, Args... args) const {
    return reinterpret_cast<int (*)(Args...)>(find(name))(args...);
  }

  Handle getGroup(abi::Communicator group) const;
  Handle getType(abi::MpiNumber number, int64_t bytes) const;
  Handle getReduction(int32_t position) const;
  int getPeer(int32_t peer) const;
  /// A negative color leaves the rank out.
  int getColor(int32_t color) const;
  Handle getInPlace() const { return isOpenMpi ? 1 : -1; }
  Handle getNoStatus() const { return isOpenMpi ? 0 : 1; }

  /// A position in kMpiErrors.
  int32_t classify(int error) const;
  std::string describe(int error) const;

private:
  explicit Library(const char *where);
  void *find(const char *name) const;
  Handle getConstant(const std::string &inOpenMpi, int inMpich) const;

  void *library = nullptr;
  bool isOpenMpi = false;
};

} // namespace heddle::runtime::mpi

#endif // HEDDLE_RUNTIME_MPI_LIBRARY_H
