// Counts faults by place, and leaves out those that follow from others.

#include "Check/Reports.h"

#include <algorithm>

namespace heddle::runtime::check {

using enum FaultKind;

Finding *Reports::add(const Fault &fault) {
  // What a launch that did not run would have written is unknown.
  if (fault.kind == UninitializedRead && hasSkippedLaunch)
    return nullptr;
  Finding *&finding = byFault[fault];
  if (finding) {
    ++finding->count;
    return nullptr;
  }
  if (fault.kind == DataRace || fault.kind == MissingWait)
    spoil(fault.allocation);

  hasSkippedLaunch |= fault.kind == InvalidLaunch;

  finding = &findings.emplace_back(fault, Finding()).second;
  finding->kind = fault.kind;
  finding->place.where = fault.site->where;
  finding->count = 1;
  if (fault.allocation)
    finding->buffer = {fault.allocation->text, fault.allocation->where};
  return finding;
}

/// Whether `cause` gave a load a stray value, which then steered `effect`.
static bool steers(const Fault &cause, const Fault &effect) {
  if (cause.kind == effect.kind || cause.kind == UnregisteredHostMemory ||
      cause.kind == HostAccessToDeviceMemory)
    return false;
  for (const Site *load : {cause.site, cause.other})
    for (const Site *site : {effect.site, effect.other})
      if (load && site && site->heeds(*load))
        return true;
  return false;
}

/// Whether `cause` has put accesses out of their order, or out of their place.
static bool displaces(const Fault &cause, const Fault &effect) {
  if (effect.kind != UninitializedRead && effect.kind != DataRace)
    return false;
  if (cause.kind == BarrierDivergence)
    return cause.kernel == effect.kernel;
  // A matrix that passes the end of its rows wraps onto other elements.
  auto isThere = [&](const Site *site) {
    return site && site->has(abi::BySubgroup) &&
           std::string_view(site->where) == cause.site->where;
  };
  return cause.kind == OutOfBounds &&
         (isThere(effect.site) || isThere(effect.other));
}

std::vector<const Reports::Entry *> Reports::findCauses() {
  for (size_t known = 0; known != spoiled.size();) {
    known = spoiled.size();
    for (auto [from, to] : flows)
      if (spoiled.contains(from))
        spoil(to);
  }
  std::vector<const Entry *> causes;
  for (const Entry &entry : findings)
    // A load may have come before the store that it races with.
    if (entry.first.kind != UninitializedRead ||
        !spoiled.contains(entry.first.allocation))
      causes.push_back(&entry);

  // From the last on, so that of two that explain each other the first stays.
  for (auto explains : {steers, displaces})
    for (size_t i = causes.size(); i-- > 0;)
      if (std::ranges::any_of(causes, [&](const Entry *cause) {
            return explains(cause->first, causes[i]->first);
          }))
        causes.erase(causes.begin() + i);
  return causes;
}

std::vector<Finding> Reports::collect() {
  std::vector<Finding> merged;
  std::map<std::pair<FaultKind, std::string>, size_t> positions;
  for (const Entry *cause : findCauses()) {
    const auto &[fault, finding] = *cause;
    auto [entry, isNew] =
        positions.try_emplace({fault.kind, finding.place.where}, merged.size());
    if (isNew) {
      merged.push_back(finding);
      continue;
    }
    Finding &first = merged[entry->second];
    first.count += finding.count;
    for (const Finding::Place &other : finding.others)
      if (!std::ranges::count(first.others, other.where,
                              &Finding::Place::where))
        first.others.push_back(other);
  }
  return merged;
}

std::string spellIndices(std::span<const int64_t> indices) {
  std::string text;
  for (int64_t index : indices)
    text += (text.empty() ? "" : ", ") + std::to_string(index);
  return "[" + text + "]";
}

std::optional<Finding::Thread> describeThread(const Origin &origin) {
  if (origin.op->kind != Op::Launch)
    return std::nullopt;
  auto getId = [](int64_t linear, const int64_t (&sizes)[3]) {
    return std::array{linear % sizes[0], linear / sizes[0] % sizes[1],
                      linear / sizes[0] / sizes[1]};
  };
  // A subgroup goes by its first thread.
  int64_t subgroup =
      origin.thread - static_cast<int64_t>(origin.op->numThreads);
  int64_t thread = subgroup < 0 ? origin.thread : subgroup * abi::kSubgroupSize;
  return Finding::Thread{origin.op->kernel,
                         getId(origin.block, origin.op->shape.grid),
                         getId(thread, origin.op->shape.block)};
}

std::optional<Finding::Thread> describeThread(const Agent &agent) {
  return describeThread(agent.getOrigin());
}

} // namespace heddle::runtime::check
