// The ops of the mpi dialect.

#include "Arguments.h"
#include "Device.h"
#include "Diagnostics.h"
#include "MPI/Library.h"
#include "Strided.h"

#include <atomic>
#include <bit>
#include <cinttypes>
#include <cstdio>
#include <memory>
#include <mutex>
#include <unordered_map>

using namespace heddle;
using namespace heddle::runtime;
using abi::Communicator;
using abi::MpiSite;
using abi::View;
using mpi::Handle;

namespace {
/// A view's elements, side by side in host memory, which any MPI can reach.
class Message {
public:
  Message(const char *where, const View &view, int64_t unitBytes)
      : where(where), view(view), data(view.data) {
    int64_t bytes = getDenseBytes(where, view);
    if (bytes / unitBytes > INT32_MAX)
      fail(where, "a message of %" PRId64 " bytes is more than MPI can count",
           bytes);
    count = static_cast<int>(bytes / unitBytes);
    DenseView dense(view, nullptr);
    if (bytes == 0 || (&currentDevice() == &cpuDevice() &&
                       planCopy(dense.get(), view).loops.empty()))
      return;
    staging.resize(bytes);
    data = staging.data();
    // Also for a receive, which may fill only part of it.
    heddleMemcpy(where, &kBlocking, &DenseView(view, data).get(), &view);
  }

  void writeBack() const {
    View to = view.get();
    if (!staging.empty())
      heddleMemcpy(where, &kBlocking, &to, &DenseView(to, data).get());
  }

  const char *where;
  SavedView view;
  void *data;
  int count;

private:
  static constexpr abi::Order kBlocking{};
  std::vector<char> staging;
};

struct Request {
  Message message;
  bool receives;
  Handle handle = 0;
};

/// Those that have not been waited for.
struct Requests {
  std::mutex mutex;
  std::unordered_map<int64_t, std::unique_ptr<Request>> open;
  int64_t last = 0;
};
} // namespace

static constinit std::atomic<bool> hasEnded = false;

static Requests &getRequests() {
  // Never destroyed, since other threads may outlive main.
  static auto &requests = *new Requests;
  return requests;
}

static const mpi::Library &getLibrary(const MpiSite *site) {
  if (hasEnded)
    fail(site->where, "this comes after mpi.finalize");
  return mpi::Library::get(site->where);
}

static int32_t call(const MpiSite *site, const char *name, auto... args) {
  const mpi::Library &library = getLibrary(site);
  // Another rank's failure would end this one with its output unwritten.
  std::fflush(stdout);
  int error = library.call(name, args...);
  if (error && !site->isChecked)
    fail(site->where, "%s failed: %s", name, library.describe(error).c_str());
  return error ? library.classify(error) : 0;
}

static Handle getGroup(const MpiSite *site, Communicator group) {
  return getLibrary(site).getGroup(group);
}

static int32_t transfer(const MpiSite *site, bool receives, const View &view,
                        int32_t tag, int32_t peer, Communicator group,
                        int64_t *number) {
  const mpi::Library &library = getLibrary(site);
  int64_t unit = std::min<int64_t>(view.elementBytes & -view.elementBytes, 8);
  auto request =
      std::make_unique<Request>(Message(site->where, view, unit), receives);
  auto start = [&](const char *name, auto... rest) {
    return call(site, name, request->message.data, request->message.count,
                library.getType(abi::MpiNumber::Unsigned, unit),
                library.getPeer(peer), tag, library.getGroup(group), rest...);
  };
  if (!number && !receives)
    return start("MPI_Send");
  if (!number) {
    int32_t error = start("MPI_Recv", library.getNoStatus());
    request->message.writeBack();
    return error;
  }
  *number = 0;
  if (int32_t error =
          start(receives ? "MPI_Irecv" : "MPI_Isend", &request->handle))
    return error;
  Requests &requests = getRequests();
  std::lock_guard lock(requests.mutex);
  requests.open[ *number = ++requests.last] = std::move(request);
  return 0;
}

HEDDLE_MPI(Init) {
  getLibrary(site);
  return 0;
}

HEDDLE_MPI(Finalize) {
  int32_t error = call(site, "MPI_Finalize");
  hasEnded = true;
  return error;
}

HEDDLE_MPI(Rank, Communicator group, int32_t *rank) {
  return call(site, "MPI_Comm_rank", getGroup(site, group), rank);
}

HEDDLE_MPI(Size, Communicator group, int32_t *size) {
  return call(site, "MPI_Comm_size", getGroup(site, group), size);
}

HEDDLE_MPI(Split, Communicator group, int32_t color, int32_t key,
           Communicator *part) {
  *part = 0;
  return call(site, "MPI_Comm_split", getGroup(site, group),
              getLibrary(site).getColor(color), key, part);
}

HEDDLE_MPI(Barrier, Communicator group) {
  return call(site, "MPI_Barrier", getGroup(site, group));
}

HEDDLE_MPI(Send, const View *view, int32_t tag, int32_t peer,
           Communicator group, int64_t *request) {
  return transfer(site, /*receives=*/false, *view, tag, peer, group, request);
}

HEDDLE_MPI(Receive, const View *view, int32_t tag, int32_t peer,
           Communicator group, int64_t *request) {
  return transfer(site, /*receives=*/true, *view, tag, peer, group, request);
}

HEDDLE_MPI(Wait, int64_t number) {
  Requests &requests = getRequests();
  std::unique_lock lock(requests.mutex);
  auto entry = requests.open.extract(number);
  lock.unlock();
  // As in MPI, one that is done may be waited for again.
  if (!entry)
    return 0;
  Request &request = *entry.mapped();
  int32_t error =
      call(site, "MPI_Wait", &request.handle, getLibrary(site).getNoStatus());
  if (request.receives)
    request.message.writeBack();
  return error;
}

HEDDLE_MPI(AllReduce, const View *from, const View *to, Communicator group,
           int32_t reduction, abi::MpiNumber number) {
  const mpi::Library &library = getLibrary(site);
  Message terms(site->where, *from, from->elementBytes);
  Message totals(site->where, *to, to->elementBytes);
  if (terms.count != totals.count)
    fail(site->where, "this reduces %d elements into %d", terms.count,
         totals.count);
  int32_t error =
      call(site, "MPI_Allreduce",
           terms.data == totals.data ? library.getInPlace()
                                     : std::bit_cast<Handle>(terms.data),
           totals.data, totals.count, library.getType(number, to->elementBytes),
           library.getReduction(reduction), library.getGroup(group));
  totals.writeBack();
  return error;
}
