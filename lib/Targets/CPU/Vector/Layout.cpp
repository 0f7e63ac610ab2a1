// How the threads of a block are dealt out to SIMD lanes.

#include "Layout.h"
#include "heddle/Analysis/Addresses.h"
#include "heddle/Runtime/Abi.h"

using namespace mlir;
using namespace heddle;

/// Shorter rows would leave too many lanes idle.
static constexpr int64_t kMinRowLength = 8;

/// Such a loop waits on its own results, which only more lanes can hide, and
/// does not care for rows.
static bool hasDivergentArithmetic(ThreadsOp region,
                                   const ShapeAnalysis &shapes) {
  return findOp(region, [&](Operation *op) {
    return isa<scf::ForOp, scf::WhileOp>(op) && shapes.isDivergent(op) &&
           isMemoryEffectFree(op);
  });
}

Layout Layout::choose(ThreadsOp region, const ShapeAnalysis &blockShapes,
                      int64_t vectorBits) {
  BlockSize size = BlockSize::of(region->getParentOfType<gpu::GPUFuncOp>());
  Layout layout = {abi::kSubgroupSize, true, size.dims[0],
                   findOp(region, isSubgroupOp) != nullptr};
  // Two registers of 32-bit values.
  if (!layout.hasSubgroups && getenv("NARROW"))
    layout.width = std::min(layout.width, vectorBits / 16);

  bool isFlat = size.dims[1] == 1 && size.dims[2] == 1;
  bool isShort = layout.row && layout.row < layout.width;
  bool splitsSubgroups =
      layout.hasSubgroups && (!layout.row || layout.row % layout.width != 0);
  if (!isFlat && (splitsSubgroups ||
                  (isShort && (layout.row < kMinRowLength ||
                               hasDivergentArithmetic(region, blockShapes))))) {
    layout.byRows = false;
    layout.row = size.threads();
  }
  if (layout.row)
    layout.width = std::min<int64_t>(
        layout.width,
        layout.hasSubgroups ? llvm::PowerOf2Ceil(layout.row) : layout.row);
  return layout;
}
