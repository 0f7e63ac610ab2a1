// Wraps the code between barriers in heddle.threads.

#include "BlockCode.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_SPLITATBARRIERS
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// The longest chain of ops that is recomputed rather than kept.
static constexpr unsigned kMaxRecomputedDepth = 24;

namespace {
class Splitter {
public:
  explicit Splitter(gpu::GPUFuncOp kernel)
      : kernel(kernel), shapes(kernel, ShapeAnalysis::Scope::Block) {}

  /// Returns the number of values kept for each thread.
  unsigned run() {
    split(kernel.front());
    for (ThreadsOp region : collect<ThreadsOp>(kernel))
      importValues(region);
    return numKept;
  }

private:
  //===--------------------------------------------------------------------===//
  // Arrays with an element for each thread
  //===--------------------------------------------------------------------===//

  Value makeHome(Value value) {
    ++numKept;
    CodeBuilder b(value.getLoc(), &kernel.front());
    return homes[value] = makeBlockBuffer(b, value.getType(),
                                          BlockSize::of(kernel).maxThreads());
  }

  static Value getOwnElement(CodeBuilder &b, Value home, Type type) {
    return b.advance(home, type, b.make<ThreadIndexOp>());
  }

  static void save(Value value, Value home, Operation *before) {
    CodeBuilder b(before);
    b.store(value, getOwnElement(b, home, value.getType()));
  }

  /// Passes `operand` through `home`, and leaves a zero for cleaning up.
  static void divert(OpOperand &operand, Value home, Operation *before) {
    save(operand.get(), home, before);
    operand.set(CodeBuilder(operand.getOwner()).zero(operand.get().getType()));
  }

  static void divert(OpOperand &operand, Value home) {
    divert(operand, home, operand.getOwner());
  }

  /// Saving the next round's value where it is made spares it a second array,
  /// but is right only once this round's is dead.
  static Operation *getEarliestSave(OpOperand &yielded, Value carried) {
    Operation *maker = yielded.get().getDefiningOp();
    Block *body = yielded.getOwner()->getBlock();
    if (!maker || maker->getBlock() != body || hasBlockSync(maker) ||
        llvm::any_of(carried.getUsers(), [&](Operation *user) {
          return maker->isBeforeInBlock(body->findAncestorOpInBlock(*user));
        }))
      return yielded.getOwner();
    return maker->getNextNode();
  }

  /// Moves the varying values that control flow carries into arrays.
  void divertCarried(Operation *op) {
    auto forVarying = [&](ValueRange values, auto divertTo) {
      for (auto [index, value] : llvm::enumerate(values))
        if (shapes[value].isVarying())
          divertTo(index, makeHome(value));
    };
    if (auto loop = dyn_cast<scf::ForOp>(op)) {
      forVarying(loop.getRegionIterArgs(), [&](size_t i, Value home) {
        homes[loop.getResult(i)] = home;
        divert(loop.getInitArgsMutable()[i], home);
        OpOperand &next = loop.getBody()->getTerminator()->getOpOperand(i);
        divert(next, home, getEarliestSave(next, loop.getRegionIterArg(i)));
      });
    } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
      forVarying(loop.getBeforeArguments(), [&](size_t i, Value home) {
        divert(loop->getOpOperand(i), home);
        divert(loop.getYieldOp()->getOpOperand(i), home);
      });
      forVarying(loop.getAfterArguments(), [&](size_t i, Value home) {
        homes[loop.getResult(i)] = home;
        divert(loop.getConditionOp().getArgsMutable()[i], home);
      });
    } else {
      forVarying(op->getResults(), [&](size_t i, Value home) {
        for (Region &branch : op->getRegions())
          divert(branch.front().getTerminator()->getOpOperand(i), home);
      });
    }
  }

  //===--------------------------------------------------------------------===//
  // Regions
  //===--------------------------------------------------------------------===//

  bool isPerThread(Value value) {
    return homes.contains(value) ||
           isa<ThreadsOp>(value.getParentBlock()->getParentOp());
  }

  bool canRunOnce(Operation *op) {
    return (isFreeToRun(op) || isa<BlockBufferOp, LLVM::AssumeOp>(op)) &&
           !isThreadId(op) &&
           llvm::none_of(op->getOperands(),
                         [&](Value value) { return isPerThread(value); });
  }

  /// Makes the region's uniform results available to the block's own code.
  void exportUniform(ThreadsOp region) {
    auto isOutside = [&](OpOperand &use) {
      return !region->isAncestor(use.getOwner());
    };
    Values exported;
    for (Operation &op : *region.getBody())
      for (Value value : op.getResults())
        if (shapes[value].isUniform() &&
            llvm::any_of(value.getUses(), isOutside))
          exported.push_back(value);
    for (Value value : exported) {
      CodeBuilder b(region.getBody()->getTerminator());
      Value slot = makeBlockBuffer(b, value.getType(), 1);
      b.store(value, slot);
      b.setInsertionPointAfter(region);
      value.replaceUsesWithIf(b.load(value.getType(), slot), isOutside);
    }
  }

  /// Moves those of `ops` that depend on the thread into a region before `end`.
  void wrap(ArrayRef<Operation *> ops, Operation *end) {
    if (ops.empty())
      return;
    CodeBuilder b(end);
    auto region = b.make<ThreadsOp>();
    b.createBlock(&region.getRegion());
    Operation *yield = b.make<YieldOp>();
    for (Operation *op : ops)
      if (!canRunOnce(op))
        op->moveBefore(yield);
    exportUniform(region);
  }

  void split(Block &block) {
    DenseSet<Operation *> syncs;
    for (Operation &op : block)
      if (hasBlockSync(&op))
        syncs.insert(&op);
    for (Operation &op : block)
      if (syncs.contains(&op) && !isa<gpu::BarrierOp, OnceOp>(op))
        divertCarried(&op);

    SmallVector<Operation *> pending;
    for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
      if (!syncs.contains(op) && op != block.getTerminator()) {
        pending.push_back(op);
        continue;
      }
      wrap(std::exchange(pending, {}), op);
      if (isa<gpu::BarrierOp>(op))
        op->erase();
      else if (!isa<OnceOp>(op))
        for (Region &region : op->getRegions())
          for (Block &inner : region)
            split(inner);
    }
  }

  //===--------------------------------------------------------------------===//
  // Values that cross a barrier
  //===--------------------------------------------------------------------===//

  /// How long a chain of cheap ops leads from thread ids to `value`.
  unsigned getDepth(Value value) {
    constexpr unsigned kNever = kMaxRecomputedDepth + 1;
    if (!isPerThread(value))
      return 0;
    if (auto known = depths.find(value); known != depths.end())
      return known->second;
    Operation *op = value.getDefiningOp();
    unsigned depth = kNever;
    if (op && op->getNumRegions() == 0 && isMemoryEffectFree(op) &&
        getTrackedWidth(value.getType())) {
      depth = 1;
      for (Value operand : op->getOperands())
        depth = std::min(kNever, std::max(depth, getDepth(operand) + 1));
    }
    return depths[value] = depth;
  }

  Value import(CodeBuilder &b, Value value, IRMapping &imported) {
    if (!isPerThread(value))
      return value;
    if (Value known = imported.lookupOrNull(value))
      return known;
    if (getDepth(value) <= kMaxRecomputedDepth) {
      for (Value operand : value.getDefiningOp()->getOperands())
        import(b, operand, imported);
      b.clone(*value.getDefiningOp(), imported);
      return imported.lookup(value);
    }
    if (!homes.contains(value))
      save(value, makeHome(value), value.getDefiningOp()->getNextNode());
    Type type = value.getType();
    imported.map(value, b.load(type, getOwnElement(b, homes[value], type)));
    return imported.lookup(value);
  }

  void importValues(ThreadsOp region) {
    SmallVector<OpOperand *> uses;
    region.walk([&](Operation *op) {
      for (OpOperand &use : op->getOpOperands())
        if (!region.getRegion().isAncestor(use.get().getParentRegion()))
          uses.push_back(&use);
    });
    CodeBuilder b(region.getLoc(), region.getBody());
    IRMapping imported;
    for (OpOperand *use : uses)
      use->set(import(b, use->get(), imported));
  }

  gpu::GPUFuncOp kernel;
  ShapeAnalysis shapes;
  DenseMap<Value, Value> homes;
  DenseMap<Value, unsigned> depths;
  unsigned numKept = 0;
};

struct SplitAtBarriersPass
    : heddle::impl::SplitAtBarriersBase<SplitAtBarriersPass> {
  void runOnOperation() override { numKept += Splitter(getOperation()).run(); }
};
} // namespace
