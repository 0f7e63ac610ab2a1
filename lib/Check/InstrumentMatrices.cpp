// Checks the corners of matrices against their memrefs.

#include "Sites.h"
#include "heddle/Check/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_INSTRUMENTMATRICES
#include "heddle/Check/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

template <typename OpT>
static void instrument(OpT op, Value memref, Type type, int64_t flags,
                       SiteTable &sites) {
  EventBuilder b(op, sites);
  Value site = b.site(flags ? "matrix store" : "matrix load", flags);
  Values corner = op.getIndices();
  Value isOutside = b.checkIndices(site, memref, corner);

  auto matrix = cast<gpu::MMAMatrixType>(type);
  int64_t rows = matrix.getShape()[op.getTranspose() ? 1 : 0];
  int64_t columns = matrix.getShape()[op.getTranspose() ? 0 : 1];
  int64_t lead = op.getLeadDimension().getSExtValue();
  size_t rank = corner.size();
  if (rank == 0 || getElementTypeOrSelf(memref) != matrix.getElementType())
    return;
  // Otherwise its rows are not the memref's, and only the buffer bounds them.
  Value followsRows = b.boolean(true);
  if (rank == 1) {
    corner[0] = b.add(corner[0], (rows - 1) * lead + columns - 1);
  } else {
    auto metadata = b.make<memref::ExtractStridedMetadataOp>(memref);
    followsRows =
        b.compare(Predicate::eq, metadata.getStrides()[rank - 2], lead);
    corner[rank - 2] = b.add(corner[rank - 2], rows - 1);
    corner[rank - 1] = b.add(corner[rank - 1], columns - 1);
  }
  b.ifThen(b.both(followsRows, b.negate(isOutside)),
           [&] { b.checkIndices(site, memref, corner); });
}

namespace {
struct InstrumentMatricesPass
    : heddle::impl::InstrumentMatricesBase<InstrumentMatricesPass> {
  void runOnOperation() override {
    SiteTable sites(getOperation());
    for (auto op : collect<gpu::SubgroupMmaLoadMatrixOp>(getOperation()))
      instrument(op, op.getSrcMemref(), op.getType(), 0, sites);
    for (auto op : collect<gpu::SubgroupMmaStoreMatrixOp>(getOperation()))
      instrument(op, op.getDstMemref(), op.getSrc().getType(), abi::Writes,
                 sites);
  }
};
} // namespace
