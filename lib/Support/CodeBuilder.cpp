// A builder with short names for the IR that Heddle's lowerings emit most.

#include "heddle/Support/CodeBuilder.h"
#include "heddle/Runtime/Abi.h"

using namespace mlir;
using namespace heddle;

std::string heddle::formatLocation(Location loc) {
  auto file = loc->findInstanceOf<FileLineColLoc>();
  if (!file)
    return "heddle";
  return (file.getFilename().getValue() + ":" + Twine(file.getLine()) + ":" +
          Twine(file.getColumn()))
      .str();
}

bool heddle::isExternal(SymbolOpInterface symbol) {
  auto function = dyn_cast<FunctionOpInterface>(*symbol);
  return function ? function.isExternal() : symbol.isDeclaration();
}

Values heddle::concat(ArrayRef<ValueRange> ranges) {
  Values all;
  for (ValueRange range : ranges)
    llvm::append_range(all, range);
  return all;
}

void heddle::replaceOp(Operation *op, ValueRange values) {
  op->replaceAllUsesWith(values);
  op->erase();
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

static Value splat(CodeBuilder &b, Type type, TypedAttr scalar) {
  if (auto vector = dyn_cast<VectorType>(type))
    return b.make<arith::ConstantOp>(DenseElementsAttr::get(vector, scalar));
  return b.make<arith::ConstantOp>(scalar);
}

Value CodeBuilder::integer(Type type, int64_t value) {
  Type element = getElementTypeOrSelf(type);
  unsigned width = element.isIndex() ? 64 : element.getIntOrFloatBitWidth();
  APInt bits = APInt(64, value, /*isSigned=*/true).sextOrTrunc(width);
  return splat(*this, type, getIntegerAttr(element, bits));
}

Value CodeBuilder::real(Type type, double value) {
  return splat(*this, type, getFloatAttr(getElementTypeOrSelf(type), value));
}

Value CodeBuilder::zero(Type type) {
  Type element = getElementTypeOrSelf(type);
  if (isa<LLVM::LLVMPointerType>(element))
    return make<LLVM::ZeroOp>(type);
  if (isa<BaseMemRefType>(type) || !element.isSignlessIntOrIndexOrFloat())
    return make<ub::PoisonOp>(type);
  return make<arith::ConstantOp>(getZeroAttr(type));
}

Values CodeBuilder::zeros(TypeRange types) {
  return llvm::map_to_vector(types, [&](Type type) { return zero(type); });
}

Value CodeBuilder::add(Value lhs, Value rhs) {
  return createOrFold<arith::AddIOp>(lhs, rhs);
}
Value CodeBuilder::add(Value lhs, int64_t rhs) {
  return add(lhs, integer(lhs.getType(), rhs));
}
Value CodeBuilder::sub(Value lhs, Value rhs) {
  return createOrFold<arith::SubIOp>(lhs, rhs);
}
Value CodeBuilder::mul(Value lhs, Value rhs) {
  return createOrFold<arith::MulIOp>(lhs, rhs);
}
Value CodeBuilder::mul(Value lhs, int64_t rhs) {
  return mul(lhs, integer(lhs.getType(), rhs));
}
Value CodeBuilder::udiv(Value lhs, Value rhs) {
  return createOrFold<arith::DivUIOp>(lhs, rhs);
}
Value CodeBuilder::udiv(Value lhs, int64_t rhs) {
  return udiv(lhs, integer(lhs.getType(), rhs));
}
Value CodeBuilder::urem(Value lhs, Value rhs) {
  return createOrFold<arith::RemUIOp>(lhs, rhs);
}
Value CodeBuilder::urem(Value lhs, int64_t rhs) {
  return urem(lhs, integer(lhs.getType(), rhs));
}
Value CodeBuilder::bitAnd(Value lhs, Value rhs) {
  return createOrFold<arith::AndIOp>(lhs, rhs);
}
Value CodeBuilder::bitAnd(Value lhs, int64_t rhs) {
  return bitAnd(lhs, integer(lhs.getType(), rhs));
}
Value CodeBuilder::compare(Predicate predicate, Value lhs, Value rhs) {
  return createOrFold<arith::CmpIOp>(predicate, lhs, rhs);
}
Value CodeBuilder::compare(Predicate predicate, Value lhs, int64_t rhs) {
  return compare(predicate, lhs, integer(lhs.getType(), rhs));
}
Value CodeBuilder::select(Value condition, Value onTrue, Value onFalse) {
  return make<arith::SelectOp>(condition, onTrue, onFalse);
}
Values CodeBuilder::select(Value condition, const Values &onTrue,
                           ValueRange onFalse) {
  Values chosen;
  for (auto [first, second] : llvm::zip_equal(onTrue, onFalse))
    chosen.push_back(select(condition, first, second));
  return chosen;
}
Value CodeBuilder::negate(Value condition) {
  return make<arith::XOrIOp>(condition, integer(condition.getType(), 1));
}

Value CodeBuilder::both(Value lhs, Value rhs) {
  if (!lhs || !rhs)
    return lhs ? lhs : rhs;
  // Upstream rewrites an arith.select of i1 as `and`, which spreads poison.
  return make<LLVM::SelectOp>(lhs, rhs, zero(rhs.getType()));
}

Value CodeBuilder::castInteger(Value value, Type type, bool isSigned) {
  Type from = getElementTypeOrSelf(value);
  Type to = getElementTypeOrSelf(type);
  if (from == to)
    return value;
  if (from.isIndex() || to.isIndex())
    return isSigned ? createOrFold<arith::IndexCastOp>(type, value)
                    : createOrFold<arith::IndexCastUIOp>(type, value);
  if (from.getIntOrFloatBitWidth() > to.getIntOrFloatBitWidth())
    return createOrFold<arith::TruncIOp>(type, value);
  return isSigned ? createOrFold<arith::ExtSIOp>(type, value)
                  : createOrFold<arith::ExtUIOp>(type, value);
}

Value CodeBuilder::castFloat(Value value, Type type) {
  if (value.getType() == type)
    return value;
  if (getElementTypeOrSelf(value).getIntOrFloatBitWidth() >
      getElementTypeOrSelf(type).getIntOrFloatBitWidth())
    return make<arith::TruncFOp>(type, value);
  return make<arith::ExtFOp>(type, value);
}

Value CodeBuilder::freeze(Value value) {
  return fromStorage(make<LLVM::FreezeOp>(toStorage(value)), value.getType());
}

Value CodeBuilder::bridge(Value value, Type type) {
  if (value.getType() == type)
    return value;
  return make<UnrealizedConversionCastOp>(type, value).getResult(0);
}

Value CodeBuilder::shuffle(Value vector, ArrayRef<int64_t> elements) {
  return createOrFold<vector::ShuffleOp>(vector, vector, elements);
}

Value CodeBuilder::slice(Value vector, int64_t first, int64_t count) {
  return shuffle(vector, llvm::to_vector(llvm::seq(first, first + count)));
}

Value CodeBuilder::join(ValueRange pieces) {
  if (pieces.size() == 1)
    return pieces.front();
  auto getSize = [](Value vector) {
    return cast<VectorType>(vector.getType()).getNumElements();
  };
  size_t half = llvm::PowerOf2Ceil(pieces.size()) / 2;
  Value lhs = join(pieces.take_front(half));
  Value rhs = join(pieces.drop_front(half));
  // Upstream shuffles vectors of unequal length element by element.
  int64_t size = std::max(getSize(lhs), getSize(rhs));
  auto elements = llvm::to_vector(llvm::seq(getSize(lhs)));
  llvm::append_range(elements, llvm::seq(size, size + getSize(rhs)));
  auto pad = [&](Value vector) {
    auto kept = llvm::to_vector(llvm::seq(getSize(vector)));
    kept.resize(size, vector::ShuffleOp::kPoisonIndex);
    return shuffle(vector, kept);
  };
  return make<vector::ShuffleOp>(pad(lhs), pad(rhs), elements);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Type CodeBuilder::pointerType() {
  return LLVM::LLVMPointerType::get(getContext());
}

MemRefType CodeBuilder::workgroupType(ArrayRef<int64_t> shape, Type element) {
  return MemRefType::get(
      shape, element, AffineMap(),
      getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup));
}

Value CodeBuilder::advance(Value pointer, Type element, Value count) {
  count = toStorage(count);
  Type type = pointer.getType();
  if (auto vector = dyn_cast<VectorType>(count.getType()))
    type = vector.clone(pointerType());
  return make<LLVM::GEPOp>(type, getStorageType(element), pointer, count);
}

Value CodeBuilder::advance(Value pointer, Type element, int64_t count) {
  return count == 0 ? pointer : advance(pointer, element, i64(count));
}

Value CodeBuilder::address(Value memref, ValueRange indices) {
  auto metadata = make<memref::ExtractStridedMetadataOp>(memref);
  Value offset = metadata.getOffset();
  for (auto [position, stride] : llvm::zip(indices, metadata.getStrides()))
    offset = add(offset, mul(position, stride));
  return advance(make<BasePointerOp>(memref), getElementTypeOrSelf(memref),
                 offset);
}

Value CodeBuilder::memrefAt(Value pointer, MemRefType type,
                            ValueRange dynamicSizes) {
  auto baseType = MemRefType::get({}, type.getElementType(), AffineMap(),
                                  type.getMemorySpace());
  Value base = bridge(
      aggregate(getLLVMType(baseType), {pointer, pointer, i64(0)}), baseType);

  auto [staticStrides, offset] = type.getStridesAndOffset();
  SmallVector<OpFoldResult> sizes =
      getMixedValues(type.getShape(), dynamicSizes, getContext());
  SmallVector<OpFoldResult> strides(sizes.size());
  Value dense = index(1);
  for (int64_t dim : llvm::reverse(llvm::seq(type.getRank()))) {
    strides[dim] = ShapedType::isDynamic(staticStrides[dim])
                       ? OpFoldResult(dense)
                       : getIndexAttr(staticStrides[dim]);
    dense = mul(dense, type.isDynamicDim(dim) ? cast<Value>(sizes[dim])
                                              : index(type.getDimSize(dim)));
  }
  return make<memref::ReinterpretCastOp>(type, base, getIndexAttr(offset),
                                         sizes, strides);
}

/// `type` with the elements that it has in memory, and its own shape.
static Type withStorageElements(Type type) {
  if (auto vector = dyn_cast<VectorType>(type))
    return vector.clone(getStorageType(vector.getElementType()));
  return getStorageType(type);
}

static bool hasSignlessElements(Type type) {
  return !isa<BaseMemRefType>(type) &&
         getElementTypeOrSelf(type).isSignlessIntOrIndex();
}

Value CodeBuilder::toStorage(Value value) {
  Type type = value.getType();
  if (hasSignlessElements(type))
    value = castInteger(value, withStorageElements(type), /*isSigned=*/false);
  return bridge(value, getStorageType(type));
}

Value CodeBuilder::fromStorage(Value stored, Type type) {
  if (!hasSignlessElements(type))
    return bridge(stored, type);
  return castInteger(bridge(stored, withStorageElements(type)), type);
}

/// 0 stands for the type's natural alignment.
static unsigned getAccessAlignment(Type type) {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? getByteSize(vector.getElementType()) : 0;
}

Value CodeBuilder::load(Type type, Value pointer) {
  return fromStorage(make<LLVM::LoadOp>(getStorageType(type), pointer,
                                        getAccessAlignment(type)),
                     type);
}

void CodeBuilder::store(Value value, Value pointer) {
  make<LLVM::StoreOp>(toStorage(value), pointer,
                      getAccessAlignment(value.getType()));
}

FunctionOpInterface CodeBuilder::getFunction() {
  return getBlock()->getParent()->getParentOfType<FunctionOpInterface>();
}

Value CodeBuilder::stackSlot(Type type, int64_t count) {
  InsertionGuard guard(*this);
  setInsertionPointToStart(&getFunction().front());
  return make<LLVM::AllocaOp>(pointerType(), getStorageType(type), i64(count));
}

Value CodeBuilder::spill(Value value) {
  Value slot = stackSlot(value.getType());
  store(value, slot);
  return slot;
}

Value CodeBuilder::aggregate(Type type, ValueRange fields) {
  Value result = make<LLVM::PoisonOp>(type);
  for (auto [position, field] : llvm::enumerate(fields))
    result = make<LLVM::InsertValueOp>(result, field, position);
  return result;
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

void CodeBuilder::ifThen(Value condition, function_ref<void()> then) {
  auto op = make<scf::IfOp>(condition, /*withElseRegion=*/false);
  InsertionGuard guard(*this);
  setInsertionPointToStart(op.thenBlock());
  then();
}

Values CodeBuilder::ifElse(Value condition, TypeRange types,
                           function_ref<Values()> then,
                           function_ref<Values()> otherwise) {
  auto op = make<scf::IfOp>(types, condition, /*addThenBlock=*/true,
                            /*addElseBlock=*/true);
  InsertionGuard guard(*this);
  setInsertionPointToStart(op.thenBlock());
  make<scf::YieldOp>(then());
  setInsertionPointToStart(op.elseBlock());
  make<scf::YieldOp>(otherwise());
  return op.getResults();
}

Values CodeBuilder::forLoop(Value lower, Value upper, Value step,
                            ValueRange inits,
                            function_ref<Values(Value, ValueRange)> body) {
  // The body is filled once the op is in place, so that it has ancestors.
  auto op = make<scf::ForOp>(lower, upper, step, inits,
                             [](OpBuilder &, Location, Value, ValueRange) {});
  InsertionGuard guard(*this);
  setInsertionPointToStart(op.getBody());
  make<scf::YieldOp>(body(op.getInductionVar(), op.getRegionIterArgs()));
  return op.getResults();
}

Values CodeBuilder::forLoopLike(scf::ForOp model, ValueRange operands,
                                function_ref<Values(ValueRange)> body) {
  return forLoop(operands[0], operands[1], operands[2], operands.drop_front(3),
                 [&](Value, ValueRange) {
                   auto loop = cast<scf::ForOp>(getBlock()->getParentOp());
                   loop.setUnsignedCmp(model.getUnsignedCmp());
                   return body(loop.getBody()->getArguments());
                 });
}

void CodeBuilder::forEach(Value lower, Value upper, int64_t step,
                          function_ref<void(Value)> body) {
  forLoop(lower, upper, integer(lower.getType(), step), {},
          [&](Value position, ValueRange) {
            body(position);
            return Values();
          });
}

Values CodeBuilder::whileLoop(ValueRange inits, TypeRange passed,
                              function_ref<Values(ValueRange)> before,
                              function_ref<Values(ValueRange)> after) {
  auto op = make<scf::WhileOp>(passed, inits, nullptr, nullptr);
  InsertionGuard guard(*this);
  setInsertionPointToStart(op.getBeforeBody());
  Values tested = before(op.getBeforeArguments());
  make<scf::ConditionOp>(tested.front(), ValueRange(tested).drop_front());
  setInsertionPointToStart(op.getAfterBody());
  make<scf::YieldOp>(after(op.getAfterArguments()));
  return op.getResults();
}

Values CodeBuilder::inlineCopy(Region &region, ValueRange arguments) {
  Block &block = region.front();
  IRMapping mapping;
  mapping.map(block.getArguments(), arguments);
  for (Operation &op : block.without_terminator())
    clone(op, mapping);
  return llvm::map_to_vector(
      block.getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookupOrDefault(value); });
}

//===----------------------------------------------------------------------===//
// Calls and ids
//===----------------------------------------------------------------------===//

Value CodeBuilder::call(StringRef callee, ValueRange arguments, Type result) {
  return make<ExternCallOp>(result, callee, arguments, IntegerAttr())
      .getResult();
}

Value CodeBuilder::intrinsic(StringRef name, ValueRange arguments,
                             Type result) {
  if (result)
    return make<LLVM::CallIntrinsicOp>(result, getStringAttr(name), arguments)
        .getResults();
  make<LLVM::CallIntrinsicOp>(getStringAttr(name), arguments);
  return {};
}

Value CodeBuilder::string(StringRef text) { return make<StringOp>(text); }

Value CodeBuilder::functionPointer(func::FuncOp function) {
  return bridge(
      make<func::ConstantOp>(function.getFunctionType(), function.getName()),
      pointerType());
}

Value CodeBuilder::linearize(ValueRange ids, ValueRange sizes) {
  return add(mul(add(mul(ids[2], sizes[1]), ids[1]), sizes[0]), ids[0]);
}

Values CodeBuilder::blockSizes() {
  Values sizes = xyz<gpu::BlockDimOp>();
  BlockSize size = BlockSize::of(getFunction());
  for (auto [value, known] : llvm::zip(sizes, size.dims))
    if (known)
      value = index(known);
  return sizes;
}

Value CodeBuilder::dynamicSharedMemory() {
  return make<gpu::DynamicSharedMemoryOp>(
      workgroupType(ShapedType::kDynamic, getI8Type()));
}

Value CodeBuilder::threadCount() {
  Values sizes = blockSizes();
  return mul(mul(sizes[0], sizes[1]), sizes[2]);
}

Value CodeBuilder::laneId(int64_t subgroupSize) {
  return urem(make<ThreadIndexOp>(), subgroupSize);
}

Value CodeBuilder::subgroupId(int64_t subgroupSize) {
  return udiv(make<ThreadIndexOp>(), subgroupSize);
}

Value CodeBuilder::moveByWords(Value value, function_ref<Value(Value)> move) {
  Type type = value.getType();
  Type word = getI32Type();
  if (!type.isIntOrIndexOrFloat()) {
    // Through memory, which LLVM removes.
    int64_t count = llvm::divideCeilSigned(getByteSize(getStorageType(type)),
                                           getByteSize(word));
    Value slot = stackSlot(word, count);
    slot.getDefiningOp<LLVM::AllocaOp>().setAlignment(abi::kBufferAlignment);
    store(i32(0), advance(slot, word, count - 1));
    store(value, slot);
    for (int64_t i : llvm::seq(count)) {
      Value at = advance(slot, word, i);
      store(move(load(word, at)), at);
    }
    return load(type, slot);
  }
  if (!type.isSignlessInteger()) {
    Type bits =
        getIntegerType(type.isIndex() ? 64 : type.getIntOrFloatBitWidth());
    auto convert = [&](Value from, Type to) -> Value {
      return isa<FloatType>(type) ? make<arith::BitcastOp>(to, from)
             : type.isIndex()     ? castInteger(from, to)
                                  : bridge(from, to);
    };
    return convert(moveByWords(convert(value, bits), move), type);
  }
  Value result = zero(type);
  for (int64_t bit = 0; bit < type.getIntOrFloatBitWidth(); bit += 32) {
    Value shift = integer(type, bit);
    Value moved = move(castInteger(createOrFold<arith::ShRUIOp>(value, shift),
                                   word, /*isSigned=*/false));
    result = createOrFold<arith::OrIOp>(
        result, createOrFold<arith::ShLIOp>(
                    castInteger(moved, type, /*isSigned=*/false), shift));
  }
  return result;
}
