// Numbers the ops that send events, and builds the calls.

#include "Sites.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace heddle;

static constexpr StringLiteral kSitesAttr = "heddle.sites";
static constexpr StringLiteral kPermits = "heddle.permits";

SiteTable::SiteTable(ModuleOp module) : module(module) {
  if (auto saved =
          dyn_cast_if_present<ArrayAttr>(module->removeAttr(kSitesAttr)))
    for (Attribute site : saved)
      numbers.try_emplace(site, numbers.size());
}

SiteTable::~SiteTable() {
  if (!numbers.empty())
    module->setAttr(
        kSitesAttr,
        ArrayAttr::get(module.getContext(), llvm::to_vector(numbers.keys())));
}

int64_t SiteTable::add(Location loc, const Twine &text, int64_t flags,
                       int64_t size, Influence influence) {
  Builder b(module);
  Attribute site = b.getArrayAttr(
      {b.getStringAttr(formatLocation(loc)), b.getStringAttr(text),
       b.getI64IntegerAttr(size), b.getI64IntegerAttr(flags),
       b.getI64IntegerAttr(influence.source),
       b.getI64IntegerAttr(influence.sources)});
  return numbers.try_emplace(site, numbers.size()).first->second;
}

void SiteTable::emit(int64_t programFlags) {
  // LLVM has no empty constants.
  add(module.getLoc(), "", 0, 0);
  std::string strings;
  DenseMap<Attribute, int64_t> offsets;
  SmallVector<int64_t> words;
  for (Attribute site : numbers.keys()) {
    for (Attribute field : cast<ArrayAttr>(site)) {
      auto text = dyn_cast<StringAttr>(field);
      if (text && offsets.try_emplace(text, strings.size()).second)
        strings += text.str() + '\0';
      words.push_back(text ? offsets[text] : cast<IntegerAttr>(field).getInt());
    }
  }

  CodeBuilder top(module.getLoc(), module.getBody());
  auto table = top.make<LLVM::GlobalOp>(
      LLVM::LLVMArrayType::get(top.getI64Type(), words.size()),
      /*isConstant=*/true, LLVM::Linkage::Private, kSitesAttr,
      top.getI64TensorAttr(words));
  SmallVector<int64_t> zeros(2 * numbers.size());
  auto permits = top.make<LLVM::GlobalOp>(
      LLVM::LLVMArrayType::get(top.getI64Type(), zeros.size()),
      /*isConstant=*/false, LLVM::Linkage::Private, kPermits,
      top.getI64TensorAttr(zeros));
  for (auto function : module.getOps<func::FuncOp>()) {
    if (!function.isPublic() || function.isExternal())
      continue;
    CodeBuilder b(function.getLoc(), &function.front());
    b.call("heddleCheckBegin",
           {b.make<LLVM::AddressOfOp>(table),
            b.make<LLVM::AddressOfOp>(permits), b.i64(numbers.size()),
            b.string(strings), b.i64(programFlags)});
  }
  // Device code finds symbols in its own module, until that is dissolved.
  for (auto device : module.getOps<gpu::GPUModuleOp>()) {
    permits->setAttr(kHostGlobalAttr, top.getUnitAttr());
    device.push_back(permits.clone());
  }
  numbers.clear();
}

Value EventBuilder::isPermitted(Value site, Value pointer) {
  Type word = getI64Type();
  Value permit = advance(make<LLVM::AddressOfOp>(pointerType(), kPermits), word,
                         mul(castInteger(site, word), 2));
  return compare(Predicate::ult,
                 sub(make<LLVM::PtrToIntOp>(word, pointer), load(word, permit)),
                 load(word, advance(permit, word, 1)));
}

/// The indices in a subview's source.
static Values resolve(CodeBuilder &b, memref::SubViewOp view,
                      ValueRange indices) {
  llvm::SmallBitVector dropped = view.getDroppedDims();
  Values resolved =
      getValueOrCreateConstantIndexOp(b, b.getLoc(), view.getMixedOffsets());
  Values strides =
      getValueOrCreateConstantIndexOp(b, b.getLoc(), view.getMixedStrides());
  for (auto [dim, index] : llvm::enumerate(resolved)) {
    if (dropped[dim])
      continue;
    index = b.add(index, b.mul(indices.front(), strides[dim]));
    indices = indices.drop_front();
  }
  return resolved;
}

Value EventBuilder::checkIndices(Value site, Value memref, ValueRange given) {
  Value isOutside = boolean(false);
  for (Values indices = given; isa<MemRefType>(memref.getType());) {
    auto type = cast<MemRefType>(memref.getType());
    // An empty global stands for dynamic shared memory, of any size.
    if (isWorkgroupMemory(type) && type.hasStaticShape() &&
        type.getNumElements() == 0)
      break;
    Values extents;
    Value isOutsideHere = boolean(false);
    for (auto [dim, index] : llvm::enumerate(indices)) {
      extents.push_back(createOrFold<memref::DimOp>(memref, dim));
      isOutsideHere = createOrFold<arith::OrIOp>(
          compare(Predicate::uge, index, extents.back()), isOutsideHere);
    }
    Value isNews =
        createOrFold<arith::AndIOp>(isOutsideHere, negate(isOutside));
    if (!matchPattern(isNews, m_Zero()))
      ifThen(isNews, [&] {
        call("heddleCheckIndices", {site, base(memref), i64(type.getRank()),
                                    words(concat({indices, extents}))});
      });
    isOutside = createOrFold<arith::OrIOp>(isOutsideHere, isOutside);

    Operation *view = memref.getDefiningOp();
    if (auto subview = dyn_cast_if_present<memref::SubViewOp>(view))
      indices = resolve(*this, subview, indices);
    else if (!isa_and_present<memref::CastOp, memref::MemorySpaceCastOp,
                              memref::AssumeAlignmentOp>(view))
      break;
    memref = view->getOperand(0);
  }
  return isOutside;
}
