// Widens values, arithmetic and collectives.

#include "Widener.h"
#include "heddle/Support/Reductions.h"

using namespace mlir;
using namespace heddle;

//===----------------------------------------------------------------------===//
// Values
//===----------------------------------------------------------------------===//

Value Widener::broadcast(Value scalar) {
  return b.createOrFold<vector::BroadcastOp>(vectorOf(scalar.getType()),
                                             scalar);
}

Value Widener::constants(Type element, ArrayRef<int64_t> lanes) {
  auto bits = llvm::map_to_vector(lanes, [&](int64_t lane) {
    return APInt(64, lane).trunc(getTrackedWidth(element));
  });
  return b.make<arith::ConstantOp>(
      DenseElementsAttr::get(vectorOf(element), bits));
}

Value Widener::scalar(Value value) {
  auto found = values.find(value);
  return found == values.end() ? value : found->second.scalar;
}

Value Widener::vector(Value value) {
  if (!values.contains(value))
    return broadcast(value);
  Widened known = values.at(value);
  // Code is only ever appended, so an enclosing block's values dominate.
  if (known.vector &&
      known.vector.getParentRegion()->isAncestor(b.getBlock()->getParent()))
    return known.vector;

  const Shape &shape = shapes[value];
  Type type = value.getType();
  Value result;
  if (shape.isGuessed())
    result = emitElementwise(value.getDefiningOp(), known.mask).front();
  else if (shape.isUniform())
    result = broadcast(known.scalar);
  else if (isa<LLVM::LLVMPointerType>(type))
    result = b.advance(known.scalar, b.getI8Type(),
                       constants(b.getI64Type(), shape.distances(width)));
  else
    result =
        b.add(broadcast(known.scalar), constants(type, shape.distances(width)));
  return values[value].vector = result;
}

Values Widener::formFor(ValueRange targets, ValueRange sources) {
  Values formed;
  for (auto [target, source] : llvm::zip_equal(targets, sources))
    formed.push_back(shapes[target].isVarying() ? vector(source)
                                                : scalar(source));
  return formed;
}

SmallVector<Type> Widener::typesFor(ValueRange targets) {
  return llvm::map_to_vector(targets, [&](Value target) -> Type {
    Type type = target.getType();
    return shapes[target].isVarying() ? vectorOf(type) : type;
  });
}

void Widener::define(ValueRange targets, ValueRange widened) {
  for (auto [target, value] : llvm::zip_equal(targets, widened)) {
    Widened &entry = values[target] = {};
    (shapes[target].isVarying() ? entry.vector : entry.scalar) = value;
  }
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

static bool hasVectorForm(Operation *op) {
  if (auto gep = dyn_cast<LLVM::GEPOp>(op))
    return gep.getIndices().size() == 1;
  return op->hasTrait<OpTrait::Vectorizable>() ||
         isa<LLVM::SelectOp, LLVM::PtrToIntOp, LLVM::IntToPtrOp>(op);
}

void Widener::run() {
  define(root.getBody()->getArguments(), b.index(0));
  emit(*root.getBody(), {});
}

void Widener::emit(Block &block, Value mask) {
  auto groups = findAccessGroups(
      block, [&](const Access &access) { return isWorthGrouping(access); });
  DenseMap<Operation *, const AccessGroup *> groupOf;
  for (const AccessGroup &group : groups)
    for (const AccessGroup::Member &member : group.members)
      groupOf[member.access.op] = &group;
  for (Operation &op : block.without_terminator()) {
    b.setLoc(op.getLoc());
    const AccessGroup *group = groupOf.lookup(&op);
    if (!group)
      emit(&op, mask);
    else if (group->getAnchor().access.op == &op)
      emitGroup(*group, mask);
  }
}

void Widener::emit(Operation *op, Value mask) {
  auto isUniform = [&](Value value) { return shapes[value].isSurelyUniform(); };
  if (isRepeatable(op) &&
      (op->getNumResults() > 0 ? !shapes[op->getResult(0)].isVarying()
                               : llvm::all_of(op->getOperands(), isUniform)))
    return emitScalar(op, mask);

  Values results =
      TypeSwitch<Operation *, Values>(op)
          .Case([&](scf::IfOp branch) { return emitIf(branch, mask); })
          .Case([&](scf::ForOp loop) { return emitFor(loop, mask); })
          .Case([&](scf::WhileOp loop) { return emitWhile(loop, mask); })
          .Case([&](SubgroupBarrierOp) { return Values(); })
          .Case([&](ExchangeOp exchange) {
            return Values{emitExchange(exchange)};
          })
          .Case([&](gpu::SubgroupReduceOp reduce) {
            return Values{emitReduce(reduce, mask)};
          })
          .Case([&](LLVM::Prefetch prefetch) {
            emitPrefetch(prefetch);
            return Values();
          })
          .Case([&](LLVM::AtomicRMWOp atomic) {
            return emitAtomic(atomic, mask);
          })
          .Default([&](Operation *) {
            if (std::optional<Access> access = Access::of(op))
              return emitAccess(*access, mask);
            return hasVectorForm(op) ? emitElementwise(op, mask)
                                     : emitSlowly(op, mask);
          });
  define(op->getResults(), results);
}

void Widener::emitScalar(Operation *op, Value mask) {
  Value isRight;
  IRMapping mapping;
  for (Value operand : op->getOperands()) {
    mapping.map(operand, scalar(operand));
    isRight = b.both(isRight, holds(operand));
  }
  bool introducesGuess =
      op->getNumResults() == 1 &&
      shapes[op->getResult(0)].getGuess() == Shape::Guess::Introduced;
  if (introducesGuess)
    isRight = b.both(isRight, testGuess(op));

  // Lane 0 may be idle, and then the program promises nothing of its values.
  Value divisor;
  if (introducesGuess && isDivision(op))
    divisor = b.select(isRight, scalar(op->getOperand(1)),
                       b.integer(op->getOperand(1).getType(), 1));
  Operation *copy = b.clone(*op, mapping);
  if (divisor)
    copy->setOperand(1, divisor);
  dropPromises(copy);
  for (auto [result, value] : llvm::zip(op->getResults(), copy->getResults()))
    values[result] = {value, isRight, {}, mask};
}

Values Widener::emitElementwise(Operation *op, Value mask) {
  Values operands;
  for (OpOperand &operand : op->getOpOperands()) {
    // These take a scalar as it is, which LLVM makes more of than a broadcast.
    bool mayBeScalar = operand.getOperandNumber() == 0 &&
                       (isa<arith::SelectOp>(op) ||
                        (isa<LLVM::GEPOp>(op) && op->getNumOperands() == 2));
    operands.push_back(mayBeScalar && shapes[operand.get()].isSurelyUniform()
                           ? scalar(operand.get())
                           : vector(operand.get()));
  }
  if (mask && isDivision(op) && mayTrap(op))
    operands[1] =
        b.select(mask, operands[1], b.integer(operands[1].getType(), 1));
  Operation *wide = b.clone(*op);
  wide->setOperands(operands);
  for (Value result : wide->getResults())
    result.setType(vectorOf(result.getType()));
  return wide->getResults();
}

//===----------------------------------------------------------------------===//
// Collectives
//===----------------------------------------------------------------------===//

// The vector is narrower than a subgroup only if the block is, and a lane past
// the block has no value to give; hence the remainders.

Value Widener::emitExchange(ExchangeOp op) {
  if (shapes[op.getValue()].isSurelyUniform())
    return scalar(op.getValue());
  const Shape &source = shapes[op.getLane()];
  Value all = vector(op.getValue());
  if (source.isSurelyUniform())
    return b.make<vector::ExtractOp>(
        all, OpFoldResult(b.castInteger(b.urem(scalar(op.getLane()), width),
                                        b.getIndexType())));
  if (source.isConstant() && !source.isGuessed())
    return b.shuffle(all, llvm::map_to_vector(llvm::seq(width), [&](int64_t l) {
                       return source.offset(l) & (width - 1);
                     }));
  // An idle lane's source may be poison, and must still be an address.
  Value lanes = b.urem(b.freeze(vector(op.getLane())), width);
  Type type = op.getType();
  return b.fromStorage(
      gather(getStorageType(type), b.advance(b.spill(all), type, lanes), {}),
      vectorOf(type));
}

Value Widener::emitReduce(gpu::SubgroupReduceOp op, Value mask) {
  Value all = vector(op.getValue());
  if (mask)
    all = b.select(mask, all, getIdentity(b, op.getOp(), all.getType()));
  if (!shapes[op].isVarying())
    return reduceLanes(b, op, all);
  int64_t stride = op.getClusterStride();
  int64_t span = std::min(width, op.getClusterSize().value_or(1) * stride);
  for (int64_t distance = span / 2; distance >= stride; distance /= 2)
    all = combine(
        b, op, all,
        b.shuffle(all, llvm::map_to_vector(llvm::seq(width), [&](int64_t lane) {
                    return lane ^ distance;
                  })));
  return all;
}
