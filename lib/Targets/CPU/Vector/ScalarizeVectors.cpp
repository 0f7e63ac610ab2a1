// Splits each thread's vectors into scalars.

#include "ValueSplitter.h"
#include "heddle/Targets/CPU/Passes.h"

#include <map>
#include <numeric>

namespace heddle {
#define GEN_PASS_DEF_SCALARIZEVECTORS
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static constexpr int64_t kMaxElements = 1024;

using Position = SmallVector<int64_t>;

/// The positions in a vector, in row-major order. A scalar has one.
static SmallVector<Position> getPositions(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  if (!vector || vector.getRank() == 0)
    return {Position()};
  Position strides = computeStrides(vector.getShape());
  return llvm::map_to_vector(
      llvm::seq(vector.getNumElements()),
      [&](int64_t i) { return delinearize(i, strides); });
}

static Values mapPositions(Type type, function_ref<Value(Position)> compute) {
  return llvm::map_to_vector(getPositions(type), compute);
}

static int64_t getLinear(Type type, ArrayRef<int64_t> position) {
  int64_t linear = 0;
  for (auto [dim, index] : llvm::enumerate(position))
    linear = linear * cast<VectorType>(type).getDimSize(dim) + index;
  return linear;
}

namespace {
class VectorSplitter : public ValueSplitter {
  bool isCompound(Type type) override { return isa<VectorType>(type); }

  SmallVector<Type> getPartTypes(Type type) override {
    return SmallVector<Type>(cast<VectorType>(type).getNumElements(),
                             getElementTypeOrSelf(type));
  }

  Values unpack(CodeBuilder &b, Value source) override {
    return mapPositions(source.getType(), [&](const Position &position) {
      return b.make<vector::ExtractOp>(source, position);
    });
  }

  FailureOr<Values> split(CodeBuilder &b, Operation *op) override {
    if (std::optional<Values> moved = splitMovement(b, op))
      return *moved;
    if (std::optional<Values> accessed = splitAccess(b, op))
      return *accessed;
    if (std::optional<Values> computed = splitArithmetic(b, op))
      return *computed;
    return failure();
  }

  Value at(Value vector, ArrayRef<int64_t> position) {
    return part(vector, getLinear(vector.getType(), position));
  }

  std::optional<Values> splitMovement(CodeBuilder &b, Operation *op);
  std::optional<Values> splitAccess(CodeBuilder &b, Operation *op);
  std::optional<Values> splitArithmetic(CodeBuilder &b, Operation *op);
  Values splitElementwise(CodeBuilder &b, Operation *op);
  Values splitBitCast(CodeBuilder &b, vector::BitCastOp op);
};

/// Where one element of a vector lies in memory, if `enabled` (null for true).
struct Element {
  Value pointer, enabled;
};
} // namespace

//===----------------------------------------------------------------------===//
// Ops that only move elements
//===----------------------------------------------------------------------===//

/// Whether `position` starts with the indices `chosen`, as an i1.
static Value startsWith(CodeBuilder &b, ArrayRef<int64_t> position,
                        ArrayRef<OpFoldResult> chosen) {
  Value matches = b.boolean(true);
  for (auto [index, wanted] : llvm::zip(position, chosen)) {
    std::optional<int64_t> constant = getConstantIntValue(wanted);
    Value equal = constant
                      ? b.boolean(*constant == index)
                      : b.compare(Predicate::eq, cast<Value>(wanted), index);
    matches = b.createOrFold<arith::AndIOp>(matches, equal);
  }
  return matches;
}

std::optional<Values> VectorSplitter::splitMovement(CodeBuilder &b,
                                                    Operation *op) {
  auto eachResult = [&](function_ref<Value(Position)> compute) {
    return mapPositions(op->getResult(0).getType(), compute);
  };
  return TypeSwitch<Operation *, std::optional<Values>>(op)
      .Case<vector::ShapeCastOp, vector::ToElementsOp>(
          [&](auto) { return parts(op->getOperand(0)); })
      .Case([&](vector::FromElementsOp) { return Values(op->getOperands()); })
      .Case([&](vector::BroadcastOp broadcast) {
        auto source = dyn_cast<VectorType>(broadcast.getSourceType());
        ArrayRef<int64_t> shape =
            source ? source.getShape() : ArrayRef<int64_t>();
        return eachResult([&](Position position) {
          position.erase(position.begin(), position.end() - shape.size());
          for (auto [index, size] : llvm::zip(position, shape))
            index %= size;
          return at(broadcast.getSource(), position);
        });
      })
      .Case([&](vector::ExtractOp extract) {
        Values all = parts(extract.getSource());
        size_t count = getPositions(extract.getType()).size();
        if (!extract.hasDynamicPosition()) {
          Position first(extract.getStaticPosition());
          first.resize(extract.getSourceVectorType().getRank());
          int64_t start = getLinear(extract.getSourceVectorType(), first);
          return Values(
              ArrayRef(all).slice(std::max<int64_t>(start, 0), count));
        }
        Values chosen(ArrayRef(all).take_front(count));
        for (auto [i, position] :
             llvm::enumerate(getPositions(extract.getSourceVectorType())))
          chosen[i % count] = b.createOrFold<arith::SelectOp>(
              startsWith(b, position, extract.getMixedPosition()), all[i],
              chosen[i % count]);
        return chosen;
      })
      .Case([&](vector::InsertOp insert) {
        SmallVector<OpFoldResult> chosen = insert.getMixedPosition();
        return eachResult([&](const Position &position) {
          Value inserted = at(insert.getValueToStore(),
                              ArrayRef(position).drop_front(chosen.size()));
          Value old = at(insert.getDest(), position);
          if (!insert.hasDynamicPosition())
            return ArrayRef(position).take_front(chosen.size()) ==
                           insert.getStaticPosition()
                       ? inserted
                       : old;
          return b.select(startsWith(b, position, chosen), inserted, old);
        });
      })
      .Case([&](vector::ShuffleOp shuffle) {
        Values all = parts(shuffle.getV1());
        all.append(parts(shuffle.getV2()));
        size_t row =
            getPositions(shuffle.getType()).size() / shuffle.getMask().size();
        Values chosen;
        for (int64_t index : shuffle.getMask())
          llvm::append_range(
              chosen,
              ArrayRef(all).slice(std::max<int64_t>(index, 0) * row, row));
        return chosen;
      })
      .Case([&](vector::TransposeOp transpose) {
        Position inverse = invertPermutationVector(transpose.getPermutation());
        return eachResult([&](const Position &position) {
          return at(transpose.getVector(), applyPermutation(position, inverse));
        });
      })
      .Case([&](vector::InterleaveOp interleave) {
        Values mixed;
        for (auto [even, odd] :
             llvm::zip(parts(interleave.getLhs()), parts(interleave.getRhs())))
          mixed.append({even, odd});
        return mixed;
      })
      .Case([&](vector::DeinterleaveOp deinterleave) {
        Values all = parts(deinterleave.getSource());
        Values sorted(all.size());
        for (auto [i, element] : llvm::enumerate(all))
          sorted[i % 2 * all.size() / 2 + i / 2] = element;
        return sorted;
      })
      .Case([&](vector::ExtractStridedSliceOp slice) {
        Position offsets = getI64SubArray(slice.getOffsets());
        return eachResult([&](Position position) {
          for (auto [index, offset] : llvm::zip(position, offsets))
            index += offset;
          return at(slice.getSource(), position);
        });
      })
      .Case([&](vector::InsertStridedSliceOp slice) {
        Values all = parts(slice.getDest());
        for (const Position &from : getPositions(slice.getSourceVectorType())) {
          Position to = getI64SubArray(slice.getOffsets());
          for (auto [index, offset] :
               llvm::zip(llvm::reverse(to), llvm::reverse(from)))
            index += offset;
          all[getLinear(slice.getType(), to)] =
              at(slice.getValueToStore(), from);
        }
        return all;
      })
      .Default(std::nullopt);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

std::optional<Values> VectorSplitter::splitAccess(CodeBuilder &b,
                                                  Operation *op) {
  using Locate = std::function<Element(const Position &)>;
  auto load = [&](const Locate &locate, Value fallback) {
    Type type = getElementTypeOrSelf(op->getResult(0));
    return mapPositions(op->getResult(0).getType(), [&](const Position &p) {
      Element element = locate(p);
      if (!element.enabled)
        return b.load(type, element.pointer);
      Value other = isCompound(fallback.getType()) ? at(fallback, p) : fallback;
      return b
          .ifElse(
              element.enabled, type,
              [&] { return Values{b.load(type, element.pointer)}; },
              [&] { return Values{other}; })
          .front();
    });
  };
  auto store = [&](const Locate &locate, Value vector) {
    for (const Position &p : getPositions(vector.getType())) {
      Element element = locate(p);
      auto write = [&] { b.store(at(vector, p), element.pointer); };
      if (element.enabled)
        b.ifThen(element.enabled, write);
      else
        write();
    }
    return Values();
  };

  // A whole vector at one address.
  auto packed = [&](Value pointer, Type vector) -> Locate {
    return [=, &b](const Position &p) {
      auto type = cast<VectorType>(vector);
      // LLVM pads each row to a power of two.
      if (type.getRank() > 1)
        type = VectorType::Builder(type).setDim(
            type.getRank() - 1, llvm::PowerOf2Ceil(type.getShape().back()));
      return Element{
          b.advance(pointer, type.getElementType(), getLinear(type, p)), {}};
    };
  };
  // A vector over the last dimensions of a memref.
  auto sliced = [&](auto access, Type vector, Value mask) -> Locate {
    Value memref = access.getBase();
    Values first = access.getIndices();
    if (isCompound(getElementTypeOrSelf(memref)))
      return packed(b.address(memref, first), vector);
    return [=, this, &b](const Position &p) {
      Values indices = first;
      for (auto [index, offset] :
           llvm::zip(llvm::reverse(indices), llvm::reverse(p)))
        index = b.add(index, offset);
      return Element{b.address(memref, indices), mask ? at(mask, p) : Value()};
    };
  };
  auto indexed = [&](auto access) -> Locate {
    Value base = b.address(access.getBase(), access.getOffsets());
    return [=, this, &b](const Position &p) mutable {
      Value offset =
          b.castInteger(at(access.getIndices(), p), b.getIndexType());
      return Element{
          b.advance(base, getElementTypeOrSelf(access.getBase()), offset),
          at(access.getMask(), p)};
    };
  };
  // Each enabled element follows the one before.
  auto compressed = [&](auto access) -> Locate {
    Value next = b.address(access.getBase(), access.getIndices());
    return [=, this, &b](const Position &p) mutable {
      Element element = {next, at(access.getMask(), p)};
      next = b.advance(next, getElementTypeOrSelf(access.getBase()),
                       b.castInteger(element.enabled, b.getI64Type(), false));
      return element;
    };
  };
  auto transferred = [&](VectorTransferOpInterface access) -> Locate {
    return [=, this, &b](const Position &p) mutable {
      Values indices = access.getIndices();
      Value enabled;
      // The mask is in the memref's order of dimensions.
      std::map<unsigned, int64_t> inMask;
      for (auto [dim, source] :
           llvm::enumerate(access.getPermutationMap().getResults())) {
        auto moved = dyn_cast<AffineDimExpr>(source);
        if (!moved)
          continue;
        Value &index = indices[moved.getPosition()];
        index = b.add(index, p[dim]);
        inMask[moved.getPosition()] = p[dim];
        if (!access.isDimInBounds(dim))
          enabled = b.both(
              enabled, b.compare(Predicate::ult, index,
                                 b.createOrFold<memref::DimOp>(
                                     access.getBase(), moved.getPosition())));
      }
      if (Value mask = access.getMask())
        enabled =
            b.both(enabled,
                   at(mask, llvm::to_vector(llvm::make_second_range(inMask))));
      return Element{b.address(access.getBase(), indices), enabled};
    };
  };

  if (auto transfer = dyn_cast<VectorTransferOpInterface>(op);
      transfer && isCompound(getElementTypeOrSelf(transfer.getBase())))
    return std::nullopt;
  return TypeSwitch<Operation *, std::optional<Values>>(op)
      .Case([&](memref::LoadOp o) {
        return load(
            packed(b.address(o.getMemref(), o.getIndices()), o.getType()), {});
      })
      .Case([&](memref::StoreOp o) {
        return store(packed(b.address(o.getMemref(), o.getIndices()),
                            o.getValue().getType()),
                     o.getValue());
      })
      .Case([&](vector::LoadOp o) {
        return load(sliced(o, o.getType(), {}), {});
      })
      .Case([&](vector::StoreOp o) {
        return store(sliced(o, o.getVectorType(), {}), o.getValueToStore());
      })
      .Case([&](vector::MaskedLoadOp o) {
        return load(sliced(o, o.getType(), o.getMask()), o.getPassThru());
      })
      .Case([&](vector::MaskedStoreOp o) {
        return store(sliced(o, o.getVectorType(), o.getMask()),
                     o.getValueToStore());
      })
      .Case(
          [&](vector::GatherOp o) { return load(indexed(o), o.getPassThru()); })
      .Case([&](vector::ScatterOp o) {
        return store(indexed(o), o.getValueToStore());
      })
      .Case([&](vector::ExpandLoadOp o) {
        return load(compressed(o), o.getPassThru());
      })
      .Case([&](vector::CompressStoreOp o) {
        return store(compressed(o), o.getValueToStore());
      })
      .Case([&](vector::TransferReadOp o) {
        return load(transferred(o), o.getPadding());
      })
      .Case([&](vector::TransferWriteOp o) {
        return store(transferred(o), o.getValueToStore());
      })
      .Default(std::nullopt);
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

Values VectorSplitter::splitElementwise(CodeBuilder &b, Operation *op) {
  size_t count = getPositions(op->getResult(0).getType()).size();
  Values results(count * op->getNumResults());
  for (size_t i : llvm::seq(count)) {
    Operation *scalar = b.clone(*op);
    for (OpOperand &operand : scalar->getOpOperands())
      if (isCompound(operand.get().getType()))
        operand.set(part(operand.get(), i));
    for (OpResult result : scalar->getResults()) {
      result.setType(getElementTypeOrSelf(result));
      results[result.getResultNumber() * count + i] = result;
    }
  }
  return results;
}

/// Little-endian, as all of Heddle's CPUs are.
Values VectorSplitter::splitBitCast(CodeBuilder &b, vector::BitCastOp op) {
  Type to = op.getType().getElementType();
  int64_t toBits = to.getIntOrFloatBitWidth();
  int64_t fromBits = op.getSourceVectorType().getElementTypeBitWidth();
  Type wide = b.getIntegerType(std::lcm(fromBits, toBits));
  int64_t wideBits = wide.getIntOrFloatBitWidth();
  Values source = parts(op.getSource());
  Values results;
  for (ArrayRef rest(source); !rest.empty();) {
    Value joined = b.zero(wide);
    for (int64_t shift = 0; shift < wideBits; shift += fromBits) {
      Value bits = b.createOrFold<arith::BitcastOp>(b.getIntegerType(fromBits),
                                                    rest.consume_front());
      joined = b.createOrFold<arith::OrIOp>(
          joined,
          b.createOrFold<arith::ShLIOp>(b.castInteger(bits, wide, false),
                                        b.integer(wide, shift)));
    }
    for (int64_t shift = 0; shift < wideBits; shift += toBits)
      results.push_back(b.createOrFold<arith::BitcastOp>(
          to, b.castInteger(b.createOrFold<arith::ShRUIOp>(
                                joined, b.integer(wide, shift)),
                            b.getIntegerType(toBits))));
  }
  return results;
}

std::optional<Values> VectorSplitter::splitArithmetic(CodeBuilder &b,
                                                      Operation *op) {
  auto eachResult = [&](function_ref<Value(Position)> compute) {
    return mapPositions(op->getResult(0).getType(), compute);
  };
  auto below = [&](ValueRange bounds) {
    return eachResult([&](Position position) {
      position.resize(bounds.size());
      Value inside;
      for (auto [index, bound] : llvm::zip(position, bounds))
        inside = b.both(inside, b.compare(Predicate::sgt, bound, index));
      return inside;
    });
  };
  return TypeSwitch<Operation *, std::optional<Values>>(op)
      .Case([&](arith::ConstantOp constant) -> std::optional<Values> {
        auto dense = dyn_cast<DenseElementsAttr>(constant.getValue());
        if (!dense)
          return std::nullopt;
        Values elements;
        for (Attribute element : dense.getValues<Attribute>())
          elements.push_back(
              b.make<arith::ConstantOp>(cast<TypedAttr>(element)));
        return elements;
      })
      .Case([&](vector::StepOp) {
        return eachResult([&](const Position &p) { return b.index(p[0]); });
      })
      .Case([&](vector::CreateMaskOp) { return below(op->getOperands()); })
      .Case([&](vector::ConstantMaskOp mask) {
        return below(
            llvm::map_to_vector(mask.getMaskDimSizes(),
                                [&](int64_t size) { return b.index(size); }));
      })
      .Case([&](vector::FMAOp fma) {
        return eachResult([&](const Position &p) {
          return b.make<math::FmaOp>(at(fma.getLhs(), p), at(fma.getRhs(), p),
                                     at(fma.getAcc(), p));
        });
      })
      .Case([&](vector::ReductionOp reduction) {
        Value total = reduction.getAcc();
        for (Value element : parts(reduction.getVector()))
          total = total ? vector::makeArithReduction(b, b.getLoc(),
                                                     reduction.getKind(), total,
                                                     element)
                        : element;
        return Values{total};
      })
      .Case([&](vector::BitCastOp cast) { return splitBitCast(b, cast); })
      .Default([&](Operation *) -> std::optional<Values> {
        if (op->hasTrait<OpTrait::Elementwise>() ||
            isa<ExchangeOp, gpu::SubgroupReduceOp>(op))
          return splitElementwise(b, op);
        return std::nullopt;
      });
}

namespace {
struct ScalarizeVectorsPass
    : heddle::impl::ScalarizeVectorsBase<ScalarizeVectorsPass> {
  void runOnOperation() override {
    Operation *large = findOp(getOperation(), [](Operation *op) {
      return llvm::any_of(op->getResultTypes(), [](Type type) {
        auto vector = dyn_cast<VectorType>(type);
        return vector && vector.getNumElements() > kMaxElements;
      });
    });
    if (large)
      large->emitError() << "a thread holds a vector of more than "
                         << kMaxElements << " elements";
    if (large || failed(VectorSplitter().run(getOperation())))
      signalPassFailure();
  }
};
} // namespace
