// Numbers the ops that send events, and builds the calls.

#ifndef HEDDLE_CHECK_SITES_H
#define HEDDLE_CHECK_SITES_H

#include "Influences.h"
#include "heddle/Runtime/CheckAbi.h"
#include "heddle/Support/AbiBuilder.h"

namespace heddle {

/// The table lives in an attribute of the module between passes.
class SiteTable {
public:
  explicit SiteTable(mlir::ModuleOp module);
  SiteTable(const SiteTable &) = delete;
  ~SiteTable();

  /// The fields are those of abi::Site. Equal sites share a number.
  int64_t add(mlir::Location loc, const llvm::Twine &text, int64_t flags,
              int64_t size, Influence influence = {});
  /// Makes each public function hand the table to the runtime, and empties it.
  void emit(int64_t programFlags);

private:
  mlir::ModuleOp module;
  llvm::MapVector<mlir::Attribute, int64_t> numbers;
};

class EventBuilder : public AbiBuilder {
public:
  /// Inserts before `op`, with its location.
  EventBuilder(mlir::Operation *op, SiteTable &sites)
      : AbiBuilder(op), sites(sites) {}

  /// A site at the current location.
  Value site(const llvm::Twine &text, int64_t flags = 0, int64_t size = 0,
             Influence influence = {}) {
    return i32(sites.add(getLoc(), text, flags, size, influence));
  }

  /// Reports indices that are outside `memref`, or outside a memref that it is
  /// a subview of. Returns whether they are.
  Value checkIndices(Value site, Value memref, ValueRange indices);

  /// Whether `pointer` is within the site's abi::Permit.
  Value isPermitted(Value site, Value pointer);

private:
  SiteTable &sites;
};

} // namespace heddle

#endif // HEDDLE_CHECK_SITES_H
