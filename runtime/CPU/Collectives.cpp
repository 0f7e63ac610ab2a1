// What threads compute together when they meet at a site.

#include "CPU/Collectives.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

namespace heddle::runtime::cpu {

using abi::kMaxSubgroupSize;
using Requests = std::span<const Request *const>;
/// A value for each lane, or null where the lane is absent.
using Lanes = std::array<void *, kMaxSubgroupSize>;

static void exchange(Requests requests) {
  int64_t bytes = requests.front()->bytes;
  std::vector<char> copies((requests.back()->lane + 1) * bytes);
  Lanes before{};
  for (const Request *request : requests)
    before[request->lane] = std::memcpy(copies.data() + request->lane * bytes,
                                        request->value, bytes);
  for (const Request *request : requests) {
    int32_t source = request->sourceLane;
    if (source >= 0 && source < kMaxSubgroupSize && before[source])
      std::memcpy(request->value, before[source], bytes);
  }
}

static void reduce(Requests requests) {
  const Request &first = *requests.front();
  // Partial results build up in the threads' own values.
  Lanes partial{};
  auto takeIn = [&](int32_t lane, void *operand) {
    if (!partial[lane])
      partial[lane] = operand;
    else if (operand)
      first.combine(partial[lane], operand);
  };
  for (const Request *request : requests)
    takeIn(request->lane, request->value);

  int32_t stride = first.clusterStride;
  int32_t span = first.clusterSize * stride;
  int32_t end = std::ranges::max(requests, {}, &Request::lane)->lane + 1;
  for (int32_t distance = span / 2; distance >= stride; distance /= 2)
    for (int32_t lane = 0; lane + distance < end; ++lane)
      if (lane % span < distance)
        takeIn(lane, partial[lane + distance]);

  for (const Request *request : requests) {
    int32_t leader = request->lane / span * span + request->lane % stride;
    std::memmove(request->value, partial[leader], first.bytes);
  }
}

static void share(Requests requests) {
  for (const Request *from : requests) {
    int64_t offset = from->lane * from->bytes;
    for (const Request *to : requests)
      std::memmove(static_cast<char *>(to->value) + offset,
                   static_cast<char *>(from->value) + offset, from->bytes);
  }
}

void serve(Requests requests) {
  switch (requests.front()->kind) {
  case Request::Sync:
  case Request::Until:
    return;
  case Request::Exchange:
    return exchange(requests);
  case Request::Reduce:
    return reduce(requests);
  case Request::Gather:
    return share(requests);
  }
}

} // namespace heddle::runtime::cpu
