// Loads Open MPI or MPICH, whose handles and constants differ.

#include "MPI/Library.h"

#include "Diagnostics.h"
#include "Faults.h"
#include "Ranks.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <cstdlib>
#include <dlfcn.h>
#include <vector>

namespace heddle::runtime::mpi {

/// With the other's launcher, each rank would take itself for the whole job.
static std::vector<const char *> getCandidates() {
  if (const char *named = std::getenv("HEDDLE_MPI_LIBRARY"); named && *named)
    return {named};
  if (std::getenv("OMPI_COMM_WORLD_RANK"))
    return {"libmpi.so.40"};
  if (std::getenv("PMI_RANK") && !std::getenv("PMIX_RANK"))
    return {"libmpich.so.12", "libmpi.so.12"};
  if (findRankName())
    return {"libmpi.so.40", "libmpich.so.12", "libmpi.so.12"};
  // Alone, MPICH starts faster and needs no helper process.
  return {"libmpich.so.12", "libmpi.so.12", "libmpi.so.40"};
}

Library::Library(const char *where) {
  constexpr int kThreadMultiple = 3;
  int error = 0;
  keepingFaultHandlers([&] {
    // Their plug-ins look for the library's symbols among the global ones.
    for (const char *file : getCandidates())
      if (!library)
        library = dlopen(file, RTLD_NOW | RTLD_GLOBAL);
    if (!library)
      fail(where,
           "cannot load MPI: %s; install Open MPI or MPICH, or set "
           "HEDDLE_MPI_LIBRARY",
           dlerror());
    isOpenMpi = dlsym(library, "ompi_mpi_comm_world");
    int hasStarted = 0, provided = 0;
    call("MPI_Initialized", &hasStarted);
    if (hasStarted)
      return;
    error =
        call("MPI_Init_thread", nullptr, nullptr, kThreadMultiple, &provided);
    if (!error)
      error = call("MPI_Comm_set_errhandler", getGroup(0),
                   getConstant("errors_return", 0x54000001));
  });
  if (error)
    fail(where, "cannot start MPI: %s", describe(error).c_str());
}

const Library &Library::get(const char *where) {
  // Never destroyed, since other threads may outlive main.
  static const auto &loaded = *new Library(where);
  return loaded;
}

void *Library::find(const char *name) const {
  void *address = dlsym(library, name);
  if (!address)
    fail(nullptr, "the MPI library lacks %s", name);
  return address;
}

Handle Library::getConstant(const std::string &inOpenMpi, int inMpich) const {
  return isOpenMpi
             ? reinterpret_cast<Handle>(find(("ompi_mpi_" + inOpenMpi).c_str()))
             : inMpich;
}

Handle Library::getGroup(abi::Communicator group) const {
  return group ? group : getConstant("comm_world", 0x44000000);
}

Handle Library::getType(abi::MpiNumber number, int64_t bytes) const {
  using enum abi::MpiNumber;
  if (number == Float)
    return bytes == 4 ? getConstant("float", 0x4c00040a)
                      : getConstant("double", 0x4c00080b);
  if (number == Complex)
    return bytes == 8 ? getConstant("c_float_complex", 0x4c000840)
                      : getConstant("c_double_complex", 0x4c001041);
  // MPICH's hold the size, and count from int8_t to uint64_t.
  int position = std::countr_zero<uint64_t>(bytes) + (number == Signed ? 0 : 4);
  return getConstant((number == Signed ? "int" : "uint") +
                         std::to_string(8 * bytes) + "_t",
                     0x4c000037 + (static_cast<int>(bytes) << 8) + position);
}

Handle Library::getReduction(int32_t position) const {
  std::string name(abi::kMpiReductions[position].substr(sizeof("MPI")));
  std::ranges::transform(name, name.begin(), tolower);
  return getConstant("op_" + name, 0x58000001 + position);
}

int Library::getPeer(int32_t peer) const {
  // MPICH has the two the other way round.
  bool isSpecial = peer == abi::kAnySource || peer == abi::kNoProcess;
  return isSpecial && !isOpenMpi ? abi::kAnySource + abi::kNoProcess - peer
                                 : peer;
}

int Library::getColor(int32_t color) const {
  constexpr int kUndefined = -32766;
  return color < 0 ? kUndefined : color;
}

int32_t Library::classify(int error) const {
  constexpr int kRequest = 7, kOther = 16, kRequestInMpich = 19;
  int kind = 0;
  call("MPI_Error_class", error, &kind);
  if (!isOpenMpi && kind >= kRequest)
    kind = kind == kRequestInMpich ? kRequest : kind + 1;
  return kind < std::ssize(abi::kMpiErrors) ? kind : kOther;
}

std::string Library::describe(int error) const {
  std::array<char, 1024> text{};
  int kind = 0, length = 0;
  call("MPI_Error_class", error, &kind);
  call("MPI_Error_string", kind, text.data(), &length);
  return text.data();
}

} // namespace heddle::runtime::mpi
