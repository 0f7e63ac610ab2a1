// Decides which of the host's loop nests become launches.

#include "Accumulators.h"
#include "Attempt.h"
#include "Dependences.h"
#include "Product.h"
#include "heddle/Loops/Passes.h"
#include "heddle/Runtime/Abi.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "llvm/Support/FormatVariadic.h"

namespace heddle {
#define GEN_PASS_DEF_OFFLOAD
#include "heddle/Loops/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// Whether a kernel would do `op` in another way than the host, or not at all.
static bool isForHost(Operation *op) {
  constexpr int64_t kMaxPrivateBytes = 16 << 10;
  if (auto alloca = dyn_cast<memref::AllocaOp>(op))
    return getStaticBytes(alloca.getType()).value_or(INT64_MAX) >
           kMaxPrivateBytes;
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    return function.isExternal();
  return isa<memref::AllocOp, memref::ReallocOp, memref::DeallocOp,
             func::CallIndirectOp, vector::PrintOp>(op) ||
         llvm::is_contained({"async", "gpu", "mpi", "nvgpu"},
                            op->getName().getDialectNamespace());
}

static std::optional<Obstacle> findHostOp(Loop root) {
  Operation *op = findOp(root, [](Operation *inner) {
    Functions callees;
    if (isa<CallOpInterface>(inner))
      addCallees(inner, callees);
    return isForHost(inner) || llvm::any_of(callees, [](Operation *callee) {
             return findOp(callee, isForHost);
           });
  });
  if (!op)
    return std::nullopt;
  return Obstacle{op, llvm::formatv("this '{}' is for the host",
                                    op->getName().getStringRef())};
}

/// Whether the nest is one band of loops that the program calls parallel.
static bool isAllDeclared(Loop root) {
  Loops all = collect<Loop>(root);
  return all.size() == getBand(root).size() && llvm::all_of(all, [](Loop loop) {
           return loop->hasAttr(kParallelAttr);
         });
}

/// Moves loads of memrefs that the nest only reads, and the ops that use them,
/// into the loop that follows, so that they do not break the band.
static void sinkLoads(Loop root) {
  for (Loop loop = root; loop;) {
    auto inner = dyn_cast_if_present<Loop>(
        loop.getBody()->getTerminator()->getPrevNode());
    auto isWithin = [](Operation *scope) {
      return [=](Operation *op) { return scope->isProperAncestor(op); };
    };
    for (Operation *op : llvm::to_vector(llvm::make_pointer_range(
             llvm::reverse(loop.getBody()->without_terminator())))) {
      auto load = dyn_cast<memref::LoadOp>(op);
      bool isFixed =
          load ? llvm::all_of(llvm::make_filter_range(
                                  load.getMemref().getUsers(), isWithin(root)),
                              llvm::IsaPred<memref::LoadOp>)
               : op->getNumRegions() == 0 && isMemoryEffectFree(op);
      if (inner && isFixed && llvm::all_of(op->getUsers(), isWithin(inner)))
        op->moveBefore(&inner.getBody()->front());
    }
    loop = inner;
  }
}

/// Whether the nest is in a loop, and has less work than a subgroup has lanes.
static bool isTooSmall(Loop root) {
  uint64_t rounds = 1;
  root.walk([&](Loop loop) {
    std::optional<APInt> count = loop.getStaticTripCount();
    rounds = llvm::SaturatingMultiply(rounds, count ? count->getLimitedValue()
                                                    : UINT64_MAX);
  });
  return root->getParentOfType<LoopLikeOpInterface>() &&
         rounds < abi::kSubgroupSize &&
         !findOp(root, llvm::IsaPred<CallOpInterface, scf::WhileOp>);
}

/// Rebuilds the nest with `outer`, some loops of `band`, outside the others.
static Loops interchange(const Loops &band, const Loops &outer) {
  Loops order = outer;
  llvm::copy_if(band, std::back_inserter(order),
                [&](Loop loop) { return !llvm::is_contained(outer, loop); });
  CodeBuilder b(band.front());
  Loops built;
  Values counters(band.size());
  for (Loop loop : order) {
    built.push_back(cast<Loop>(b.cloneWithoutRegions(*loop)));
    Block *body =
        b.createBlock(&built.back().getRegion(), {},
                      loop.getInductionVar().getType(), loop.getLoc());
    counters[llvm::find(band, loop) - band.begin()] = body->getArgument(0);
    b.setInsertionPoint(b.make<scf::YieldOp>());
  }
  copyBody(b, band, counters);
  band.front()->erase();
  built.truncate(outer.size());
  return built;
}

/// The loops of the band at `root` whose rounds are independent, moved
/// outermost. Otherwise sets `obstacle`.
static Loops exposeParallelLoops(Loop root, std::optional<Obstacle> &obstacle) {
  Loops band = getBand(root);
  // Those that the program calls parallel are so only where they stand.
  auto declared = llvm::find_if(
      band, [](Loop loop) { return !loop->hasAttr(kParallelAttr); });
  Loops parallel(band.begin(), declared);
  // No test at run time could show that its buffers are apart.
  obstacle = findOpaqueOp(root);
  if (obstacle)
    return parallel.empty() ? parallel : interchange(band, parallel);
  for (Loop loop : llvm::make_range(declared, band.end())) {
    std::optional<Obstacle> found =
        findDependence(ArrayRef(declared, band.end()), loop);
    if (!found)
      parallel.push_back(loop);
    else if (!obstacle)
      obstacle = found;
  }
  return parallel.empty() ? parallel : interchange(band, parallel);
}

/// Puts the body of `second` after that of `first`, if their bounds are the
/// same.
static bool fuse(const Loops &first, const Loops &second) {
  auto areAlike = [](Loop one, Loop other) {
    return one.getUnsignedCmp() == other.getUnsignedCmp() &&
           llvm::equal(one->getOperands(), other->getOperands(),
                       [](Value x, Value y) {
                         return x.getType() == y.getType() &&
                                isEqualConstantIntOrValue(x, y);
                       });
  };
  if (!llvm::equal(first, second, areAlike))
    return false;
  Loop last = first.back();
  CodeBuilder b(last.getBody()->getTerminator());
  copyBody(b, second, llvm::map_to_vector(first, [](Loop loop) {
             return loop.getInductionVar();
           }));
  second.front()->erase();
  return llvm::none_of(first,
                       [&](Loop loop) { return findDependence(first, loop); });
}

namespace {
class Offloader {
public:
  Offloader(ModuleOp module, Device device) : device(device) {
    module.walk([&](gpu::LaunchOp launch) { addCallees(launch, onDevice); });
  }

  void run(Operation *function) {
    if (!onDevice.contains(function))
      visit(function);
  }

private:
  void visit(Operation *op) {
    if (isa<gpu::LaunchOp>(op))
      return;
    for (Region &region : op->getRegions())
      for (Block &block : region)
        visit(block);
  }

  void visit(Block &block) {
    // Runs of nests with nothing between them that has an effect.
    SmallVector<Loops> runs(1);
    SmallVector<Operation *> others;
    for (Operation &op : block) {
      auto loop = dyn_cast<Loop>(op);
      if (loop)
        runs.back().push_back(loop);
      else if (op.getNumRegions() > 0)
        others.push_back(&op);
      if (loop ? loop.getNumResults() > 0
               : !isMemoryEffectFree(&op) && !isa<memref::AllocOp>(op))
        runs.emplace_back();
    }
    for (ArrayRef<Loop> run : runs)
      while (!run.empty())
        run = run.drop_front(offloadFirst(run));
    for (Operation *op : others)
      visit(op);
  }

  /// Returns how many of the nests it has dealt with.
  size_t offloadFirst(ArrayRef<Loop> run) {
    // A product takes in the nests around it: a fill, a bias, an activation.
    constexpr size_t kMaxFused = 4;
    size_t most = std::min(run.size(), kMaxFused);
    if (llvm::any_of(run.take_front(most), hasProduct))
      for (size_t count = most; count > 1; --count)
        if (llvm::count_if(run.take_front(count), hasProduct) == 1 &&
            offloadFused(run.take_front(count)))
          return count;
    Loop root = run.front();
    if (std::optional<std::string> reason = offload(root)) {
      remarkSlow(root.getLoc(), "this loop stays on the host: " + *reason);
      visit(root);
    }
    return 1;
  }

  static bool hasProduct(Loop root) {
    return findOp(root, [](Operation *op) {
      auto loop = op->getParentOfType<Loop>();
      return isa<arith::MulFOp, arith::MulIOp, math::FmaOp>(op) &&
             !op->getResult(0).getType().isIndex() && loop &&
             loop->getParentOfType<Loop>() &&
             loop->getParentOfType<Loop>()->getParentOfType<Loop>();
    });
  }

  static void promote(Attempt &attempt, Operation *scope) {
    promoteElements(scope, attempt.getScope(), [&](Loop loop) {
      CodeBuilder b = attempt.before();
      attempt.require(b.compare(Predicate::ne, countRounds(b, loop), 0));
    });
  }

  bool commit(Attempt &attempt) {
    Functions callees;
    attempt.getScope().getThenRegion().walk(
        [&](gpu::LaunchOp launch) { addCallees(launch, callees); });
    if (!matchPattern(attempt.getScope().getCondition(), m_Constant()))
      remarkSlow(attempt.getScope().getLoc(),
                 "this loop runs on the host whenever its buffers overlap, or "
                 "an inner loop is empty");
    if (!attempt.commit())
      return false;
    onDevice.insert_range(callees);
    return true;
  }

  bool offloadFused(ArrayRef<Loop> roots) {
    if (llvm::any_of(roots, [](Loop root) {
          return root.getNumResults() || findHostOp(root) || findOpaqueOp(root);
        }))
      return false;
    Attempt attempt(SmallVector<Operation *>(roots.begin(), roots.end()));
    attempt.requireDisjoint();
    Loops fused;
    for (Loop root : attempt.getLoops()) {
      std::optional<Obstacle> ignored;
      sinkLoads(root);
      Loops band = exposeParallelLoops(root, ignored);
      if (band.empty())
        return false;
      promote(attempt, band.back());
      if (fused.empty())
        fused = band;
      else if (!fuse(fused, band))
        return false;
    }
    std::optional<Product> product = Product::match(fused);
    if (product)
      product->lower(device);
    return product && commit(attempt);
  }

  /// Returns why not, if it fails.
  std::optional<std::string> offload(Loop original) {
    auto explain = [&](const Obstacle &obstacle) {
      auto place = obstacle.op->getLoc()->findInstanceOf<FileLineColLoc>();
      return place && obstacle.op->getLoc() != original.getLoc()
                 ? llvm::formatv("at line {}, {}", place.getLine(),
                                 obstacle.reason)
                       .str()
                 : obstacle.reason;
    };
    std::optional<Obstacle> obstacle = findHostOp(original);
    if (obstacle)
      return explain(*obstacle);
    if (isTooSmall(original))
      return "it is shorter than a launch, and runs many times";
    Attempt attempt({original});
    Loop root = attempt.getLoops().front();
    // Without an analysis, the threads run the body just as it is.
    bool isOpaque = findOpaqueOp(root).has_value();
    if (!isOpaque && !isAllDeclared(root)) {
      attempt.requireDisjoint();
      if (hasProduct(root))
        sinkLoads(root);
    }

    Loops band =
        root.getNumResults() ? Loops() : exposeParallelLoops(root, obstacle);
    if (!band.empty()) {
      if (!isOpaque)
        promote(attempt, band.back());
      if (std::optional<Product> product = Product::match(band))
        product->lower(device);
      else if (isOpaque || !mapToBlocks(band, device))
        mapToThreads(band, device);
    } else {
      // The op that it names may be about to go.
      std::string unpromoted = obstacle ? explain(*obstacle) : "";
      if (!isOpaque)
        promote(attempt, attempt.getScope());
      root = attempt.getLoops().front();
      if (root.getNumResults() == 0)
        return unpromoted;
      if (!carriesOnlyReductions(root))
        return "it carries a value that depends on the order of its rounds; a "
               "float sum needs "
               "fastmath<reassoc>";
      obstacle = root->hasAttr(kParallelAttr) ? std::nullopt
                                              : findDependence(root, root);
      if (obstacle)
        return explain(*obstacle);
      mapReduction(root, device);
    }
    if (!commit(attempt))
      return "it does nothing, or writes to a memref whose elements overlap";
    return std::nullopt;
  }

  Device device;
  /// The functions that kernels call, in which there can be no launch.
  Functions onDevice;
};

struct OffloadPass : heddle::impl::OffloadBase<OffloadPass> {
  using Base::Base;

  static void registerBuffers(gpu::LaunchOp launch) {
    llvm::SetVector<Value> used;
    getUsedValuesDefinedAbove(launch.getBody(), used);
    CodeBuilder b(launch);
    for (Value value : used)
      if (auto type = dyn_cast<MemRefType>(value.getType()))
        b.make<gpu::HostRegisterOp>(b.make<memref::CastOp>(
            UnrankedMemRefType::get(type.getElementType(),
                                    type.getMemorySpace()),
            value));
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (llvm::any_of(tile, [](int64_t size) { return size < 1; })) {
      module.emitError("a tile size must be positive");
      return signalPassFailure();
    }
    // Callers come first, so that the outermost loops are the ones to go.
    Functions functions;
    for (auto function : module.getOps<func::FuncOp>()) {
      if (failed(lowerToLoops(function)))
        return signalPassFailure();
      if (function.isPublic() && functions.insert(function))
        addCallees(function, functions);
    }
    functions.insert_range(module.getOps<func::FuncOp>());
    Offloader offloader(module, {capability, vectorBits, *tile});
    for (Operation *function : functions)
      offloader.run(function);
    for (auto launch : collect<gpu::LaunchOp>(module))
      if (registers && launch->hasAttr(kOffloadedAttr))
        registerBuffers(launch);
  }
};
} // namespace
