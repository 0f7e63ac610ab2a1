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
  if (fault.kind == BarrierDivergence)
    divergedKernels.insert(fault.kernel);
  if (fault.kind == OutOfBounds)
    placesOutOfBounds.insert(fault.site->where);
  hasSkippedLaunch |= fault.kind == InvalidLaunch;

  finding = &findings.emplace_back(fault, Finding()).second;
  finding->kind = fault.kind;
  finding->place.where = fault.site->where;
  finding->count = 1;
  if (fault.allocation)
    finding->buffer = {fault.allocation->text, fault.allocation->where};
  return finding;
}

bool Reports::isConsequence(const Fault &fault) const {
  if (fault.kind != UninitializedRead && fault.kind != DataRace)
    return false;
  // A load may have come before the store that it races with.
  if (fault.kind == UninitializedRead && spoiled.contains(fault.allocation))
    return true;
  // A matrix that passes the end of its rows wraps onto other elements.
  auto isOutOfBounds = [&](const Site *site) {
    return site && placesOutOfBounds.contains(site->where);
  };
  return divergedKernels.contains(fault.kernel) || isOutOfBounds(fault.site) ||
         isOutOfBounds(fault.other);
}

std::vector<Finding> Reports::collect() {
  for (size_t known = 0; known != spoiled.size();) {
    known = spoiled.size();
    for (auto [from, to] : flows)
      if (spoiled.contains(from))
        spoil(to);
  }

  std::vector<Finding> merged;
  std::map<std::pair<FaultKind, std::string>, size_t> positions;
  for (const auto &[fault, finding] : findings) {
    if (isConsequence(fault))
      continue;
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
  return Finding::Thread{origin.op->kernel,
                         getId(origin.block, origin.op->shape.grid),
                         getId(origin.thread, origin.op->shape.block)};
}

std::optional<Finding::Thread> describeThread(const Agent &agent) {
  return describeThread(agent.getOrigin());
}

} // namespace heddle::runtime::check
