// Words the report of two accesses that nothing orders.

#ifndef HEDDLE_RUNTIME_CHECK_CONFLICTS_H
#define HEDDLE_RUNTIME_CHECK_CONFLICTS_H

#include "Check/Buffers.h"
#include "Check/Reports.h"

namespace heddle::runtime::check {

struct Party {
  const Site &site;
  Origin origin;
};

/// For two accesses by kernels, of which `write` writes.
void reportDataRace(Reports &reports, const Buffer &buffer, uint64_t offset,
                    const Party &write, const Party &other);
/// For a host access, a copy or a free, and the device work in its way.
void reportMissingWait(Reports &reports, const Buffer &buffer, uint64_t offset,
                       const Party &hasty, const Party &work);

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_CONFLICTS_H
