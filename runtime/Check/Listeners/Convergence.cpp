// barrier-divergence and inactive-lane: threads that are missing where others
// meet.

#include "Check/Listeners/Convergence.h"

#include <bitset>
#include <utility>

namespace heddle::runtime::check {

void Convergence::onMeeting(const Meeting &meeting) {
  if (meeting.site.has(abi::Uniform))
    checkAttendance(meeting);
  if (meeting.requests.front()->kind == cpu::Request::Exchange)
    checkSources(meeting);
}

void Convergence::checkAttendance(const Meeting &meeting) {
  Block &block = meeting.block;
  const cpu::Request &first = *meeting.requests.front();
  bool inSubgroup = first.scope == abi::SubgroupScope;
  std::span<Agent> expected =
      inSubgroup ? block.getSubgroup(first.thread) : block.getThreads();
  // After one barrier has gone wrong, the threads are out of step at the rest.
  if (meeting.requests.size() == expected.size() ||
      std::exchange(block.hasDiverged, true))
    return;
  Finding *finding =
      world.reports.add({FaultKind::BarrierDivergence, &meeting.site, nullptr,
                         nullptr, block.op->kernel});
  if (!finding)
    return;

  size_t present = 0;
  while (present < meeting.requests.size() &&
         meeting.requests[present]->thread == expected[present].thread)
    ++present;
  const Agent &absent = expected[present];
  finding->place.thread = describeThread(block.threads[first.thread]);
  finding->place.message = "only " + std::to_string(meeting.requests.size()) +
                           " of the " +
                           (inSubgroup ? "subgroup's " : "block's ") +
                           std::to_string(expected.size()) +
                           " threads reach this " + meeting.site.text;
  const Site *instead = absent.arrival;
  finding->others.push_back({instead ? instead->where : meeting.site.where,
                             instead ? "a thread that waits here instead"
                                     : "a thread that does not come",
                             describeThread(absent)});
  finding->advice = first.scope == abi::BarrierScope
                        ? "move it out of the branch or loop, and let no "
                          "thread return before it"
                        : "let all threads reach it, or drop `uniform`";
}

void Convergence::checkSources(const Meeting &meeting) {
  std::bitset<abi::kSubgroupSize> present;
  for (const cpu::Request *request : meeting.requests)
    present.set(request->lane);
  for (const cpu::Request *request : meeting.requests) {
    if (present[request->sourceLane] || request->lane >= meeting.site.size)
      continue;
    Finding *finding =
        world.reports.add({FaultKind::InactiveLane, &meeting.site});
    if (!finding)
      continue;
    bool exists = request->sourceLane <
                  std::ssize(meeting.block.getSubgroup(request->thread));
    finding->place.thread =
        describeThread(meeting.block.threads[request->thread]);
    finding->place.message = "lane " + std::to_string(request->lane) +
                             " reads lane " +
                             std::to_string(request->sourceLane) + ", which " +
                             (exists ? "does not take part" : "does not exist");
    finding->advice =
        exists ? "let all lanes within the width reach it"
               : "make the block a multiple of 32 threads, or pass the "
                 "number of lanes as the width";
  }
}

} // namespace heddle::runtime::check
