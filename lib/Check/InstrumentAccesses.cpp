// Sends each load, store and atomic through the checker, element by element.

#include "Instrument.h"
#include "heddle/Support/Elements.h"

using namespace mlir;
using namespace heddle;

static int64_t getAccessBytes(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  if (!vector || vector.getRank() != 1)
    return getByteSize(type);
  // Without the padding that it has in a memref.
  return llvm::divideCeilSigned(
      vector.getNumElements() *
          (vector.getElementType().isInteger(1)
               ? 1
               : 8 * getByteSize(vector.getElementType())),
      8);
}

static int64_t getUpdateFlags(Operation *op, bool onlyAssigns) {
  bool isUsed = !op->use_empty();
  return abi::Writes | abi::Atomic | (isUsed ? abi::Acquires : int64_t{0}) |
         (isUsed || !onlyAssigns ? abi::NeedsValue : int64_t{0});
}

static StringRef describe(int64_t flags) {
  if (flags & abi::BySubgroup)
    return flags & abi::Writes ? "matrix store" : "matrix load";
  if (flags & abi::Atomic)
    return flags & abi::Writes ? "atomic update" : "atomic load";
  return flags & abi::Writes ? "store" : "load";
}

static bool isVectorAccess(Operation *op) {
  auto isVector = llvm::IsaPred<VectorType>;
  return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>) &&
         (llvm::any_of(op->getOperandTypes(), isVector) ||
          llvm::any_of(op->getResultTypes(), isVector));
}

namespace {
class AccessInstrumenter {
public:
  AccessInstrumenter(const QuietLoads &quiet, SiteTable &sites)
      : quietLoads(quiet.loads), sites(sites) {}

  AccessFacts run(Operation *function, int64_t number) {
    for (Operation *op : collect<Operation *>(function)) {
      if (!isVectorAccess(op))
        continue;
      // A new op may get the address of the one that goes.
      bool isQuiet = quietLoads.erase(op);
      expandByElement(op, [&](Value pointer, Value memref, ValueRange indices) {
        elements[pointer] = {memref, indices, isQuiet};
      });
    }
    influences.emplace(function, number);
    // An index may be the result of a load, so no op is replaced before the
    // end.
    for (Operation *op : collect<Operation *>(function))
      visit(op);
    for (const auto &[op, values] : replacements)
      replaceOp(op, values);
    return {allFlags, std::move(*influences)};
  }

private:
  struct Element {
    Value memref;
    Values indices;
    bool isQuiet = false;
  };

  void visit(Operation *op) {
    constexpr int64_t kLoad = abi::NeedsValue;
    auto isAtomic = [](auto access) {
      return access.getOrdering() != LLVM::AtomicOrdering::not_atomic;
    };
    TypeSwitch<Operation *>(op)
        .Case([&](memref::LoadOp o) { checkElement(o, kLoad); })
        .Case([&](memref::StoreOp o) {
          checkElement(o, abi::Writes, o.getValue());
        })
        .Case([&](memref::AtomicRMWOp o) {
          checkElement(o, getUpdateFlags(o, o.getKind() ==
                                                arith::AtomicRMWKind::assign));
        })
        .Case([&](memref::GenericAtomicRMWOp o) {
          checkElement(o, getUpdateFlags(o, o.getCurrentValue().use_empty()));
        })
        .Case([&](LLVM::LoadOp o) {
          checkPointer(o.getAddrMutable(), o.getType(),
                       isAtomic(o) ? kLoad | abi::Atomic | abi::Acquires
                                   : kLoad);
        })
        .Case([&](LLVM::StoreOp o) {
          if (isAtomic(o))
            checkPointer(o.getAddrMutable(), o.getValue().getType(),
                         abi::Writes | abi::Atomic);
          else
            checkPointer(o.getAddrMutable(), o.getValue().getType(),
                         abi::Writes, o.getValue());
        })
        .Case([&](LLVM::AtomicRMWOp o) {
          checkPointer(
              o.getPtrMutable(), o.getType(),
              getUpdateFlags(o, o.getBinOp() == LLVM::AtomicBinOp::xchg));
        })
        .Case([&](LLVM::AtomicCmpXchgOp o) {
          checkPointer(o.getPtrMutable(), o.getVal().getType(),
                       getUpdateFlags(o, false));
        });
  }

  /// Returns the address that the access is to use. `element` may lack its
  /// indices, or its memref too.
  Value send(EventBuilder &b, Operation *op, Value pointer,
             const Element &element, Type type, int64_t flags, Value stored) {
    allFlags |= flags;
    bool isQuiet =
        element.isQuiet && (flags & ~abi::BySubgroup) == abi::NeedsValue;
    Values address = concat({pointer, element.indices});
    if (element.memref)
      address.push_back(element.memref);
    Influence influence = influences->get(op, address);
    if (isQuiet)
      flags |= abi::Quiet;
    if (influences->ignoresAtomics(influence))
      flags |= abi::IgnoresAtomics;
    Value site =
        b.site(describe(flags), flags, getAccessBytes(type), influence);
    Value null = b.zero(b.pointerType());
    Value isOutside =
        element.indices.empty()
            ? b.boolean(false)
            : b.checkIndices(site, element.memref, element.indices);
    auto ask = [&] {
      return Values{
          b.call("heddleCheckAccess",
                 {site, element.memref ? b.base(element.memref) : null, pointer,
                  stored ? b.spill(stored) : null,
                  b.castInteger(isOutside, b.getI32Type(), false)},
                 b.pointerType())};
    };
    if (!isQuiet)
      return ask().front();
    return b
        .ifElse(
            b.both(b.negate(isOutside), b.isPermitted(site, pointer)),
            b.pointerType(), [&] { return Values{pointer}; }, ask)
        .front();
  }

  template <typename OpT>
  void checkElement(OpT op, int64_t flags, Value stored = {}) {
    EventBuilder b(op, sites);
    Element element = {op.getMemref(), op.getIndices(),
                       quietLoads.contains(op)};
    auto type = cast<MemRefType>(element.memref.getType());
    Type elementType = type.getElementType();
    Value pointer = send(b, op, b.address(element.memref, element.indices),
                         element, elementType, flags, stored);
    if (flags & abi::Atomic || !isScalar(elementType)) {
      op.getIndicesMutable().clear();
      op.getMemrefMutable().set(
          b.memrefAt(pointer, MemRefType::get({}, elementType, AffineMap(),
                                              type.getMemorySpace())));
    } else if (stored) {
      b.store(stored, pointer);
      replacements.emplace_back(op, Values());
    } else {
      replacements.emplace_back(op, Values{b.load(elementType, pointer)});
    }
  }

  void checkPointer(OpOperand &pointer, Type type, int64_t flags,
                    Value stored = {}) {
    EventBuilder b(pointer.getOwner(), sites);
    Value source = pointer.get();
    while (!elements.contains(source) && source.getDefiningOp<LLVM::GEPOp>())
      source = source.getDefiningOp<LLVM::GEPOp>().getBase();
    Element element = elements.lookup(source);
    element.isQuiet |= quietLoads.contains(pointer.getOwner());
    if (auto base = source.getDefiningOp<BasePointerOp>())
      element.memref = base.getMemref();
    Operation *owner =
        (element.memref ? element.memref : source).getDefiningOp();
    // The checker does not know these buffers.
    if (source.getType() != b.pointerType() ||
        (owner && (isa<LLVM::AllocaOp, LLVM::AddressOfOp>(owner) ||
                   owner->hasAttr(kOperandAttr))))
      return;
    if (Operation *maker = pointer.get().getDefiningOp();
        maker && maker->hasAttr(kMatrixAttr))
      flags |= abi::BySubgroup;
    pointer.set(send(b, pointer.getOwner(), pointer.get(), element, type, flags,
                     stored));
  }

  DenseSet<Operation *> quietLoads;
  SiteTable &sites;
  DenseMap<Value, Element> elements;
  SmallVector<std::pair<Operation *, Values>> replacements;
  std::optional<Influences> influences;
  int64_t allFlags = 0;
};
} // namespace

AccessFacts heddle::instrumentAccesses(Operation *function, int64_t number,
                                       const QuietLoads &quiet,
                                       SiteTable &sites) {
  return AccessInstrumenter(quiet, sites).run(function, number);
}
