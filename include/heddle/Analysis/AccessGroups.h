// Finds the accesses of one thread that can be made as one.

#ifndef HEDDLE_ANALYSIS_ACCESSGROUPS_H
#define HEDDLE_ANALYSIS_ACCESSGROUPS_H

#include "heddle/Analysis/Addresses.h"

namespace heddle {

/// Loads, or stores, that between them cover a run of elements.
struct AccessGroup {
  struct Member {
    Access access;
    /// In the run. Loads may share one.
    int64_t position;
  };

  /// Where the whole group can be done: at its first load or its last store.
  const Member &getAnchor() const {
    return members.front().access.isStore ? members.back() : members.front();
  }

  /// In program order.
  llvm::SmallVector<Member> members;
  /// Three, or a power of two.
  int64_t length;
};

/// Groups those ops directly in `block` that pass `test`.
llvm::SmallVector<AccessGroup, 0>
findAccessGroups(mlir::Block &block,
                 llvm::function_ref<bool(const Access &)> test);

} // namespace heddle

#endif // HEDDLE_ANALYSIS_ACCESSGROUPS_H
