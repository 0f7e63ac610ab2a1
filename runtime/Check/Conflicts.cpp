// Words the report of two accesses that nothing orders.

#include "Check/Conflicts.h"

namespace heddle::runtime::check {

static void describe(Finding &finding, const Buffer &buffer, uint64_t offset,
                     const Party &first, const Party &second,
                     const std::string &whose) {
  finding.element = buffer.getElement(offset);
  finding.place.thread = describeThread(first.origin);
  finding.place.message = first.site.text;
  if (!first.site.has(abi::Frees))
    finding.place.message += " of element " + spellIndices(*finding.element);
  finding.place.message +=
      " is not ordered with " + whose + " " + second.site.text;
  finding.others.push_back({second.site.where,
                            std::string("the other ") + second.site.text,
                            describeThread(second.origin)});
  if (std::string_view(first.site.text) != second.site.text)
    finding.others.back().message = std::string("the ") + second.site.text;
}

void reportDataRace(Reports &reports, const Buffer &buffer, uint64_t offset,
                    const Party &write, const Party &other) {
  bool isOneLaunch = write.origin.op == other.origin.op;
  bool isOneBlock = isOneLaunch && write.origin.block == other.origin.block;
  Finding *finding =
      reports.add({FaultKind::DataRace, &write.site, &other.site, buffer.site,
                   isOneBlock ? write.origin.op->kernel : nullptr});
  if (!finding)
    return;
  describe(*finding, buffer, offset, write, other,
           isOneBlock    ? "another thread's"
           : isOneLaunch ? "another block's"
                         : "another launch's");
  finding->advice =
      !isOneLaunch ? "make one launch depend on the other's token"
      : other.site.has(abi::Writes) && &write.site == &other.site
          ? "give each thread its own element, or use an atomic"
      : isOneBlock ? "put a gpu.barrier between the two, or make both atomic"
                   : "use two launches, or atomics: no barrier orders blocks";
}

void reportMissingWait(Reports &reports, const Buffer &buffer, uint64_t offset,
                       const Party &hasty, const Party &work) {
  Finding *finding = reports.add(
      {FaultKind::MissingWait, &hasty.site, &work.site, buffer.site});
  if (!finding)
    return;
  describe(*finding, buffer, offset, hasty, work,
           work.origin.op->kind == Op::Launch ? "a kernel's" : "a");
  finding->advice = hasty.origin.op->kind == Op::Host
                        ? "wait for that op's token first"
                        : "make the later op depend on the earlier one's token";
}

} // namespace heddle::runtime::check
