// Tiles loop nests, where their dependences allow it.

#include "Accumulators.h"
#include "Attempt.h"
#include "Dependences.h"
#include "heddle/Loops/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

namespace heddle {
#define GEN_PASS_DEF_TILELOOPS
#include "heddle/Loops/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

namespace {
/// Builds the loops over tiles, and within them those over rounds.
struct Tiler {
  Values build(ValueRange carried) {
    size_t level = rounds.size();
    if (level == 2 * band.size()) {
      Values counters;
      for (auto [loop, round] :
           llvm::zip(band, ArrayRef(rounds).drop_front(band.size())))
        counters.push_back(getCounter(b, loop, round));
      return copyBody(b, band, counters, carried);
    }
    size_t dim = level % band.size();
    Values bounds = {b.index(0), counts[dim], sizes[dim]};
    if (level >= band.size()) {
      Value first = rounds[dim];
      bounds = {first,
                b.add(first, b.make<arith::MinSIOp>(sizes[dim],
                                                    b.sub(counts[dim], first))),
                b.index(1)};
    }
    return b.forLoop(bounds[0], bounds[1], bounds[2], carried,
                     [&](Value round, ValueRange inner) {
                       rounds.push_back(round);
                       return build(inner);
                     });
  }

  CodeBuilder &b;
  ArrayRef<Loop> band;
  Values counts = {}, sizes = {}, rounds = {};
};

struct TileLoopsPass : heddle::impl::TileLoopsBase<TileLoopsPass> {
  using Base::Base;

  FailureOr<Value> getSize(CodeBuilder &b, StringRef text) {
    FunctionOpInterface function = b.getFunction();
    bool isArgument = text.consume_front("arg");
    unsigned number = 0;
    if (text.getAsInteger(10, number) || (!isArgument && number == 0))
      return function.emitError("a tile size is a positive number, or argN");
    if (!isArgument)
      return b.index(number);
    if (number >= function.getNumArguments() ||
        !function.getArgument(number).getType().isSignlessIntOrIndex())
      return Value();
    // Any size gives the right result.
    Value size = b.castInteger(function.getArgument(number), b.getIndexType());
    return Value(b.make<arith::MinSIOp>(
        b.make<arith::MaxSIOp>(size, b.index(1)), b.index(INT32_MAX)));
  }

  static std::optional<Obstacle> findObstacle(ArrayRef<Loop> band) {
    // One loop keeps its order.
    if (band.size() == 1)
      return std::nullopt;
    if (!carriesOnlyReductions(band.front()))
      return Obstacle{
          band.front(),
          "it carries a value that depends on the order of its rounds"};
    if (llvm::all_of(band,
                     [](Loop loop) { return loop->hasAttr(kParallelAttr); }))
      return std::nullopt;
    return findCrossedDependence(band);
  }

  LogicalResult tile(Loop root) {
    auto refuse = [&](const Obstacle &obstacle) {
      emitWarning(root.getLoc(), "this nest is not tiled")
              .attachNote(obstacle.op->getLoc())
          << obstacle.reason;
      return success();
    };
    Attempt attempt({root});
    Loops band = getBand(attempt.getLoops().front());
    band.truncate(std::min(band.size(), sizes.size()));
    if (std::optional<Obstacle> obstacle = findObstacle(band))
      return refuse(*obstacle);
    if (band.size() > 1) {
      attempt.requireDisjoint();
      dropOverflowFlags(band.front());
    }
    CodeBuilder b(band.front());
    Tiler tiler = {b, band};
    for (auto [loop, text] : llvm::zip(band, sizes)) {
      std::optional<Value> size = getSize(b, text);
      if (!size)
        return failure();
      if (!*size)
        return refuse({root, "the function has no integer " + text});
      tiler.counts.push_back(countRounds(b, loop));
      tiler.sizes.push_back(*size);
    }
    replaceOp(band.front(), tiler.build(band.front().getInitArgs()));
    return attempt.commit()
               ? success()
               : refuse({root, "it writes to a memref whose elements overlap"});
  }

  void runOnOperation() override {
    if (sizes.empty()) {
      getOperation().emitError("heddle-tile-loops needs sizes");
      return signalPassFailure();
    }
    for (auto function : collect<FunctionOpInterface>(getOperation()))
      if (failed(lowerToLoops(function)))
        return signalPassFailure();
    for (Loop root :
         llvm::filter_to_vector(collect<Loop>(getOperation()), [](Loop loop) {
           return !loop->getParentOfType<Loop>();
         }))
      if (failed(tile(root)))
        return signalPassFailure();
  }
};
} // namespace
