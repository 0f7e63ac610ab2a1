// Turns what the program does with memory into events.

#include "Check/MemoryEvents.h"

#include "Arguments.h"
#include "Diagnostics.h"
#include "Strided.h"

#include <cstring>
#include <utility>

namespace heddle::runtime::check {

static Access describe(Site &site, Agent &agent, const void *base,
                       void *address, uint64_t bytes, int64_t flags) {
  Buffer *buffer = checker->buffers.find(site, base ? base : address);
  return {site,
          agent,
          buffer,
          static_cast<char *>(address),
          buffer ? buffer->getOffset(address) : 0,
          bytes,
          flags};
}

[[gnu::always_inline]] static inline void send(Access &access) {
  Agent &agent = access.agent;
  // What the thread does now is no part of what it has released.
  if (agent.releasedAt &&
      (agent.releasedAt != access.address || !access.has(abi::Atomic)) &&
      access.buffer && !access.buffer->has(abi::Private)) [[unlikely]]
    agent.block->advance(checker->timeline, agent);
  Checker::notify(checker->listeners, access);
}

/// One copy of the listeners serves all accesses but those of single elements.
[[gnu::noinline]] static bool sendBulk(Access &access) {
  send(access);
  return !access.isSkipped;
}

/// Calls `visit` with each stretch that is dense in both views, until it
/// returns false. Returns whether it never did.
static bool forEachRun(const abi::View &first, const abi::View &second,
                       auto visit) {
  if (std::ranges::any_of(sizesOf(first),
                          [](int64_t size) { return size <= 0; }))
    return true;
  int64_t rank = first.rank;
  int64_t dense = 1;
  while (rank > 0 &&
         (first.sizes[rank - 1] == 1 || (first.strides[rank - 1] == dense &&
                                         second.strides[rank - 1] == dense)))
    dense *= first.sizes[--rank];
  int64_t bytes = first.elementBytes;
  auto walk = [&](this auto &self, int64_t dim, char *one,
                  char *other) -> bool {
    if (dim == rank)
      return visit(one, other, dense * bytes);
    for (int64_t i = 0; i < first.sizes[dim]; ++i)
      if (!self(dim + 1, one + i * first.strides[dim] * bytes,
                other + i * second.strides[dim] * bytes))
        return false;
    return true;
  };
  return walk(0, static_cast<char *>(first.data),
              static_cast<char *>(second.data));
}

static bool sendView(Site &site, Agent &agent, const abi::View &view) {
  return forEachRun(view, view, [&](char *address, char *, uint64_t bytes) {
    Access access =
        describe(site, agent, view.base, address, bytes, site.flags);
    return sendBulk(access);
  });
}

void fill(Site &site, Agent &agent, const abi::View &to, const void *element) {
  if (sendView(site, agent, to))
    fillStrided(to, element);
}

void copy(Site &site, Agent &agent, const abi::View &to,
          const abi::View &from) {
  Buffer *target = checker->buffers.find(to.base);
  const Site *allocation = target ? target->site : nullptr;
  bool isSafe = false;
  if (std::optional<std::string> problem = findCopyProblem(to, from)) {
    if (Finding *finding = checker->reports.add(
            {FaultKind::OutOfBounds, &site, nullptr, allocation})) {
      finding->place = {site.where, *problem, describeThread(agent)};
      finding->advice = "copy between views of the same sizes";
    }
  } else {
    isSafe = forEachRun(to, from, [&](char *into, char *outOf, uint64_t bytes) {
      Access read = describe(site, agent, from.base, outOf, bytes, abi::Copies);
      Access write = describe(site, agent, to.base, into, bytes,
                              abi::Copies | abi::Writes);
      // Threads that copy the same data to the same place do not race.
      write.value = outOf;
      if (!sendBulk(read) || !sendBulk(write))
        return false;
      checker->notify([&](auto &listener) { listener.onCopy(write, read); });
      return true;
    });
  }
  if (isSafe)
    copyStrided(to, from);
  else
    checker->reports.spoil(allocation);
}

void deallocate(Site &site, Agent &agent, Buffer &buffer) {
  Access access = {site, agent,       &buffer,   buffer.begin,
                   0,    buffer.size, site.flags};
  sendBulk(access);
  if (buffer.freedBy)
    return;
  buffer.freedBy = &site;
  buffer.freedAt = agent.now;
  checker->buffers.quarantine(buffer);
}

/// Zeros, in place of memory that an access must not touch.
[[gnu::cold, gnu::noinline]] static void *getStandIn(uint64_t bytes) {
  thread_local auto memory = std::make_unique<ZeroedMemory>();
  *memory = {nullptr, bytes, ZeroedMemory::Sparse, abi::kBufferAlignment};
  return memory->get<void>();
}

} // namespace heddle::runtime::check

using namespace heddle;
using namespace heddle::runtime;
using namespace heddle::runtime::check;

void *heddleCheckAccess(int32_t number, const void *base, void *address,
                        const void *value, int32_t isOutside) {
  Turn turn;
  Site &site = checker->sites[number];
  Agent &running = *turn.agent;
  Agent &agent =
      site.has(abi::BySubgroup)
          ? running.block->threads[running.op->numThreads +
                                   running.thread / abi::kSubgroupSize]
          : running;
  Access access = describe(site, agent, base, address, site.size, site.flags);
  access.value = value;
  access.isFaulty = isOutside;
  send(access);
  if (access.isSkipped) [[unlikely]]
    return getStandIn(access.bytes);
  if (!access.buffer || access.buffer->has(abi::Private))
    return address;
  if (site.has(abi::Quiet)) {
    if (access.buffer->written.isFull() &&
        !checker->isConcurrent.load(std::memory_order_relaxed))
      checker->permits.consider(access);
  } else if (!site.has(abi::Atomic)) {
    checker->progress += site.has(abi::Writes) || !agent.block;
  } else if (agent.op->tracksAtomics) {
    checker->progress += agent.releasedAt != address;
    checker->atomics.add(agent, address, site,
                         access.buffer->has(abi::InWorkgroup));
  }
  return address;
}

void heddleCheckIndices(int32_t number, const void *base, int64_t rank,
                        const int64_t *words) {
  Turn turn;
  Site &site = checker->sites[number];
  std::span<const int64_t> all(words, 2 * rank);
  Overrun overrun = {site, *turn.agent, checker->buffers.find(site, base),
                     all.first(rank), all.last(rank)};
  checker->notify([&](auto &listener) { listener.onOverrun(overrun); });
}

void heddleCheckView(int32_t site, const abi::View *view) {
  Turn turn;
  sendView(checker->sites[site], *turn.agent, *view);
}

void heddleCheckCopy(int32_t site, const abi::View *to, const abi::View *from) {
  Turn turn;
  copy(checker->sites[site], *turn.agent, *to, *from);
}

void heddleCheckTarget(const void *base) {
  Turn turn;
  checker->permits.addTarget(checker->buffers.find(base));
}

void heddleCheckEscape(const void *base) {
  Turn turn;
  if (Buffer *buffer = checker->buffers.find(base))
    buffer->written.fill();
}

void *heddleCheckAllocate(int32_t site, const abi::View *shape,
                          int64_t alignment, void **scope) {
  Turn turn;
  Buffer &buffer =
      checker->buffers.allocate(checker->sites[site], *shape, alignment);
  buffer.isInScope = scope;
  if (scope)
    buffer.nextInScope = static_cast<Buffer *>(std::exchange(*scope, &buffer));
  return buffer.begin;
}

int32_t heddleCheckDeallocate(int32_t number, const void *base) {
  Turn turn;
  Site &site = checker->sites[number];
  Buffer *buffer = checker->buffers.find(base);
  if (!buffer)
    return 0;
  if (buffer->isInScope || !buffer->storage.get<void>())
    fail(site.where,
         "cannot free a buffer that did not come from memref.alloc");
  deallocate(site, *turn.agent, *buffer);
  return 1;
}

void heddleCheckCloseScope(int32_t site, void **scope) {
  Turn turn;
  while (auto *buffer = static_cast<Buffer *>(*scope)) {
    *scope = buffer->nextInScope;
    deallocate(checker->sites[site], *turn.agent, *buffer);
  }
}

void heddleCheckDeclare(int32_t number, const abi::View *declared) {
  Turn turn;
  Site &site = checker->sites[number];
  const Block *block = turn.agent->block;
  abi::View shape = *declared;
  Buffer *buffer = checker->buffers.find(site, shape.data);
  bool isKnown = buffer && buffer->begin == shape.data;
  if (!site.has(abi::InWorkgroup | abi::Private)) {
    (isKnown ? *buffer : checker->buffers.add(site, shape)).flags |= site.flags;
    return;
  }
  // The first thread of a block to declare workgroup memory clears it.
  if (site.has(abi::InWorkgroup) && isKnown && buffer->owner == block->start)
    return;
  if (isKnown && buffer->site == &site &&
      std::ranges::equal(buffer->sizes, sizesOf(shape)))
    buffer->written.reset(site.where, buffer->size);
  else
    buffer = &checker->buffers.add(site, shape);
  buffer->owner = block->start;
  // So a stray value cannot lead to further faults, or change the report.
  std::memset(buffer->begin, 0, buffer->size);
}

void heddleCheckRegister(int32_t number, const abi::View *view) {
  Turn turn;
  Site &site = checker->sites[number];
  forEachRun(*view, *view, [&](char *address, char *, uint64_t bytes) {
    Access access =
        describe(site, *turn.agent, view->base, address, bytes, site.flags);
    Buffer *buffer = access.buffer;
    if (!buffer || buffer->freedBy || !buffer->has(abi::OnHost) ||
        access.offset > buffer->size)
      return false;
    access.bytes = std::min(bytes, buffer->size - access.offset);
    if (!buffer->registered)
      buffer->registered.emplace().reset(site.where, buffer->size);
    if (site.has(abi::Frees) && sendBulk(access))
      buffer->registered->erase(access.offset, access.bytes);
    else
      buffer->registered->insert(access.offset, access.bytes);
    return true;
  });
}

void heddleCheckIndexOverflow(int32_t site, int64_t value) {
  Turn turn;
  checker->notify([&](auto &listener) {
    listener.onIndexOverflow(checker->sites[site], *turn.agent, value);
  });
}
