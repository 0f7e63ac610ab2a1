// Finds the accesses whose order matters.

#include "Dependences.h"
#include "IndexSystem.h"
#include "heddle/Support/AbiBuilder.h"
#include "heddle/Support/Overlap.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace heddle;

/// Each pair takes a solver run.
static constexpr size_t kMaxPairs = 4000;

namespace {
struct Access {
  Operation *op;
  Value memref;
  ValueRange indices;
  bool writes;
};
} // namespace

static std::optional<Access> getAccess(Operation *op) {
  return TypeSwitch<Operation *, std::optional<Access>>(op)
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp>(
          [&](auto typed) {
            return Access{op, typed.getMemref(), typed.getIndices(),
                          !isa<memref::LoadOp>(op)};
          })
      .Default(std::nullopt);
}

/// Without those to buffers that each round makes for itself.
static SmallVector<Access> collectAccesses(Operation *scope) {
  SmallVector<Access> accesses;
  scope->walk([&](Operation *op) {
    if (std::optional<Access> access = getAccess(op);
        access && !isDefinedIn(access->memref, scope))
      accesses.push_back(*access);
  });
  return accesses;
}

static bool isPureCall(Operation *op, int depth) {
  constexpr int kMaxDepth = 8;
  auto call = dyn_cast<func::CallOp>(op);
  auto callee = call ? SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
                           op, call.getCalleeAttr())
                     : nullptr;
  return callee && !callee.isExternal() && depth < kMaxDepth &&
         !findOp(
             callee,
             [&](Operation *inner) {
               return inner != callee &&
                      !inner->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
                      !isMemoryEffectFree(inner) &&
                      !::isPureCall(inner, depth + 1);
             });
}

bool heddle::isPureCall(Operation *op) { return ::isPureCall(op, 0); }

static bool isOpaque(Operation *op, Operation *scope) {
  if (std::optional<Access> access = getAccess(op))
    return isDefinedIn(access->memref, scope) &&
           !access->memref.getDefiningOp<memref::AllocaOp>();
  return !isa<memref::AllocaOp, memref::AllocaScopeOp, cf::AssertOp>(op) &&
         !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
         !isMemoryEffectFree(op) && !heddle::isPureCall(op);
}

std::optional<Obstacle> heddle::findOpaqueOp(Operation *scope) {
  Operation *op =
      findOp(scope, [&](Operation *inner) { return isOpaque(inner, scope); });
  if (!op)
    return std::nullopt;
  return Obstacle{
      op, llvm::formatv(
              getAccess(op)
                  ? "this '{}' is on a memref that changes from round to round"
                  : "the effects of this '{}' must keep their order",
              op->getName().getStringRef())};
}

bool heddle::mayWrite(Operation *op) {
  return findOpaqueOp(op) ||
         llvm::any_of(collectAccesses(op), std::mem_fn(&Access::writes));
}

/// Integer atomics of one kind end the same in any order.
static bool commute(Operation *first, Operation *second) {
  auto one = dyn_cast<memref::AtomicRMWOp>(first);
  auto other = dyn_cast<memref::AtomicRMWOp>(second);
  return one && other && one.use_empty() && other.use_empty() &&
         one.getType().isInteger() && one.getKind() == other.getKind() &&
         one.getKind() != arith::AtomicRMWKind::assign;
}

using Test = function_ref<std::optional<std::string>(IndexSystem &)>;

/// The first pair of accesses to one element for which `test` has a clause.
static std::optional<Obstacle> findPair(Operation *firstScope,
                                        Operation *secondScope, Test test) {
  for (Operation *scope : {firstScope, secondScope})
    if (std::optional<Obstacle> opaque = findOpaqueOp(scope))
      return opaque;
  size_t numPairs = 0;
  SmallVector<Access> later = collectAccesses(secondScope);
  for (const Access &first : collectAccesses(firstScope)) {
    for (const Access &second : later) {
      if (first.memref != second.memref || !(first.writes || second.writes) ||
          commute(first.op, second.op))
        continue;
      if (++numPairs > kMaxPairs)
        return Obstacle{firstScope, "it has too many accesses to compare"};
      IndexSystem system(firstScope, secondScope);
      system.requireRuns(first.op, 0);
      system.requireRuns(second.op, 1);
      for (auto [mine, theirs] : llvm::zip(first.indices, second.indices))
        system.requireEqual(mine, theirs);
      if (std::optional<std::string> clause = test(system)) {
        auto place = first.op->getLoc()->findInstanceOf<FileLineColLoc>();
        return Obstacle{second.op,
                        llvm::formatv("this {} may come after the {} of the "
                                      "same element at line {}{}",
                                      second.writes ? "store" : "load",
                                      first.writes ? "store" : "load",
                                      place ? place.getLine() : 0, *clause)};
      }
    }
  }
  return std::nullopt;
}

/// Tries `ahead` as the loop in which the second access comes later.
static std::optional<std::string> findDistance(IndexSystem system,
                                               ArrayRef<Loop> band, Loop ahead,
                                               Loop behind = {}) {
  auto distances = llvm::map_to_vector(band, [&](Loop loop) {
    return system.getDistance(loop.getInductionVar());
  });
  system.requirePositive(system.getDistance(ahead.getInductionVar()));
  if (behind)
    system.requirePositive(system.getDistance(behind.getInductionVar()) * -1);
  std::optional<SmallVector<int64_t>> found = system.solve(distances);
  if (!found)
    return std::nullopt;
  return llvm::formatv(", at distance ({:$[, ]})",
                       llvm::make_range(found->begin(), found->end()))
      .str();
}

std::optional<Obstacle> heddle::findDependence(ArrayRef<Loop> band, Loop loop) {
  return findPair(band.front(), band.front(), [&](IndexSystem &system) {
    return findDistance(system, band, loop);
  });
}

std::optional<Obstacle> heddle::findCrossedDependence(ArrayRef<Loop> band) {
  return findPair(band.front(), band.front(),
                  [&](IndexSystem &system) -> std::optional<std::string> {
                    for (auto [level, ahead] : llvm::enumerate(band))
                      for (Loop behind : band.drop_front(level + 1))
                        if (std::optional<std::string> clause =
                                findDistance(system, band, ahead, behind))
                          return clause;
                    return std::nullopt;
                  });
}

bool heddle::mayConflict(Operation *first, Operation *second,
                         bool inSameRound) {
  auto isFeasible = [&](IndexSystem &system) {
    if (inSameRound)
      return system.solve().has_value();
    auto getProgress = [&](Operation *op, int side) {
      auto loop = cast<Loop>(op);
      return system.get(loop.getInductionVar(), side) -
             system.get(loop.getLowerBound(), side);
    };
    IndexSystem::Sum lead = getProgress(first, 0) - getProgress(second, 1);
    return llvm::any_of(std::array{1, -1}, [&](int sign) {
      IndexSystem tried = system;
      tried.requirePositive(lead * sign);
      return tried.solve().has_value();
    });
  };
  return findPair(first, second,
                  [&](IndexSystem &system) {
                    return isFeasible(system) ? std::optional<std::string>("")
                                              : std::nullopt;
                  })
      .has_value();
}

static bool areDistinctBuffers(Value first, Value second) {
  Operation *one = getViewedMemRef(first).getDefiningOp();
  Operation *other = getViewedMemRef(second).getDefiningOp();
  auto isBuffer = [](Operation *op) {
    return isa_and_present<memref::AllocOp, memref::AllocaOp, gpu::AllocOp,
                           memref::GetGlobalOp>(op);
  };
  return isBuffer(one) && isBuffer(other) && one != other &&
         !(isa<memref::GetGlobalOp>(one) &&
           one->getAttr("name") == other->getAttr("name"));
}

Value heddle::buildOverlapTest(CodeBuilder &b, Operation *scope) {
  llvm::MapVector<Value, bool> isWritten;
  for (const Access &access : collectAccesses(scope))
    isWritten[access.memref] |= access.writes;
  Value all = b.boolean(true);
  for (auto [count, entry] : llvm::enumerate(isWritten)) {
    auto [memref, writes] = entry;
    if (writes)
      all = b.bitAnd(all, hasDistinctElements(b, memref));
    for (auto [other, otherWrites] : isWritten.getArrayRef().take_front(count))
      if ((writes || otherWrites) && !areDistinctBuffers(memref, other))
        all = b.bitAnd(all, areDisjoint(b, memref, other));
  }
  return all;
}
