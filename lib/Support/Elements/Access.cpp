// The vector ops that read or write memory.

#include "ElementBuilder.h"

#include <map>

using namespace mlir;
using namespace heddle;

namespace {
/// Where one element of a vector lies in memory, if `enabled` (null for true).
struct Element {
  Value pointer, enabled;
};
} // namespace

/// Is asked for each position in turn.
using Locate = std::function<Element(const Position &)>;

/// `fallback`, for disabled elements, has the result's last dimensions.
static Values load(ElementBuilder &b, Operation *op, const Locate &locate,
                   Value fallback = {}) {
  Type type = getElementTypeOrSelf(op->getResult(0));
  return mapResult(op, [&](const Position &p) {
    Element element = locate(p);
    if (!element.enabled)
      return b.load(type, element.pointer);
    auto shaped = dyn_cast<VectorType>(fallback.getType());
    Value other =
        b.at(fallback, ArrayRef(p).take_back(shaped ? shaped.getRank() : 0));
    return b
        .ifElse(
            element.enabled, type,
            [&] { return Values{b.load(type, element.pointer)}; },
            [&] { return Values{other}; })
        .front();
  });
}

static Values store(ElementBuilder &b, const Locate &locate, Value vector) {
  for (const Position &p : getPositions(vector.getType())) {
    Element element = locate(p);
    Value value = b.at(vector, p);
    auto write = [&] { b.store(value, element.pointer); };
    if (element.enabled)
      b.ifThen(element.enabled, write);
    else
      write();
  }
  return {};
}

static VectorType getVectorElement(Value memref) {
  return dyn_cast<VectorType>(
      cast<ShapedType>(memref.getType()).getElementType());
}

/// If `memref` holds vectors, the last indices of `p` are a position in one.
static Value address(ElementBuilder &b, Value memref, ValueRange indices,
                     ArrayRef<int64_t> p) {
  Value pointer = b.addressWithin(memref, indices);
  VectorType type = getVectorElement(memref);
  if (!type)
    return pointer;
  // LLVM pads each row to a power of two.
  if (type.getRank() > 1)
    type = VectorType::Builder(type).setDim(
        type.getRank() - 1, llvm::PowerOf2Ceil(type.getShape().back()));
  return b.advance(pointer, type.getElementType(),
                   getLinear(type, p.take_back(type.getRank())));
}

/// One element of a memref of vectors, or else a vector over the memref's last
/// dimensions.
static Locate sliced(ElementBuilder &b, Value memref, ValueRange first,
                     Value mask = {}) {
  return [=, &b](const Position &p) {
    Values indices = first;
    if (!getVectorElement(memref))
      for (auto [index, offset] :
           llvm::zip(llvm::reverse(indices), llvm::reverse(p)))
        index = b.add(index, offset);
    return Element{address(b, memref, indices, p),
                   mask ? b.at(mask, p) : Value()};
  };
}

template <typename OpT>
static Locate indexed(ElementBuilder &b, OpT op) {
  return [=, &b](const Position &p) mutable {
    Values indices = op.getOffsets();
    if (!indices.empty())
      indices.back() =
          b.add(indices.back(),
                b.castInteger(b.at(op.getIndices(), p), b.getIndexType()));
    // An offset may lead on into later rows.
    return Element{indices.size() == 1 ? b.addressWithin(op.getBase(), indices)
                                       : b.address(op.getBase(), indices),
                   b.at(op.getMask(), p)};
  };
}

/// Each enabled element follows the one before.
template <typename OpT>
static Locate compressed(ElementBuilder &b, OpT op) {
  Value next = b.address(op.getBase(), op.getIndices());
  return [=, &b](const Position &p) mutable {
    Element element = {next, b.at(op.getMask(), p)};
    next = b.advance(next, getElementTypeOrSelf(op.getBase()),
                     b.castInteger(element.enabled, b.getI64Type(), false));
    return element;
  };
}

static Locate transferred(ElementBuilder &b, VectorTransferOpInterface access) {
  return [=, &b](const Position &p) mutable {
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
        enabled = b.both(enabled,
                         b.compare(Predicate::ult, index,
                                   b.createOrFold<memref::DimOp>(
                                       access.getBase(), moved.getPosition())));
    }
    if (Value mask = access.getMask())
      enabled =
          b.both(enabled,
                 b.at(mask, llvm::to_vector(llvm::make_second_range(inMask))));
    return Element{address(b, access.getBase(), indices, p), enabled};
  };
}

/// LLVM packs the bits of a vector<4xi1>, so its elements have no address.
static bool isBitPacked(Value memref) {
  VectorType type =
      isa<MemRefType>(memref.getType()) ? getVectorElement(memref) : nullptr;
  return type && isPaddedInMemory(type.getElementType());
}

std::optional<Values> heddle::splitAccess(ElementBuilder &b, Operation *op) {
  if (llvm::any_of(op->getOperands(), isBitPacked))
    return std::nullopt;
  return TypeSwitch<Operation *, std::optional<Values>>(op)
      .Case([&](memref::LoadOp o) {
        return load(b, o, sliced(b, o.getMemref(), o.getIndices()));
      })
      .Case([&](memref::StoreOp o) {
        return store(b, sliced(b, o.getMemref(), o.getIndices()), o.getValue());
      })
      .Case([&](vector::LoadOp o) {
        return load(b, o, sliced(b, o.getBase(), o.getIndices()));
      })
      .Case([&](vector::StoreOp o) {
        return store(b, sliced(b, o.getBase(), o.getIndices()),
                     o.getValueToStore());
      })
      .Case([&](vector::MaskedLoadOp o) {
        return load(b, o, sliced(b, o.getBase(), o.getIndices(), o.getMask()),
                    o.getPassThru());
      })
      .Case([&](vector::MaskedStoreOp o) {
        return store(b, sliced(b, o.getBase(), o.getIndices(), o.getMask()),
                     o.getValueToStore());
      })
      .Case([&](vector::GatherOp o) {
        return load(b, o, indexed(b, o), o.getPassThru());
      })
      .Case([&](vector::ScatterOp o) {
        return store(b, indexed(b, o), o.getValueToStore());
      })
      .Case([&](vector::ExpandLoadOp o) {
        return load(b, o, compressed(b, o), o.getPassThru());
      })
      .Case([&](vector::CompressStoreOp o) {
        return store(b, compressed(b, o), o.getValueToStore());
      })
      .Case([&](vector::TransferReadOp o) {
        return load(b, o, transferred(b, o), o.getPadding());
      })
      .Case([&](vector::TransferWriteOp o) {
        return store(b, transferred(b, o), o.getValueToStore());
      })
      .Default(std::nullopt);
}
