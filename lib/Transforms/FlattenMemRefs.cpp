// Splits memrefs into a pointer, an offset, sizes and strides.

#include "ValueSplitter.h"
#include "heddle/Transforms/Passes.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

namespace heddle {
#define GEN_PASS_DEF_FLATTENMEMREFS
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

namespace {
struct Descriptor {
  Value pointer, offset;
  Values sizes, strides;

  Values flatten() const {
    Values flat = {pointer, offset};
    flat.append(sizes);
    flat.append(strides);
    return flat;
  }
};

class MemRefSplitter : public ValueSplitter {
  bool isCompound(Type type) override { return isa<MemRefType>(type); }

  SmallVector<Type> getPartTypes(Type type) override {
    SmallVector<Type> types(2 + 2 * cast<MemRefType>(type).getRank(),
                            IndexType::get(type.getContext()));
    types[0] = LLVM::LLVMPointerType::get(type.getContext());
    return types;
  }

  bool isSource(Operation *op) override {
    return isa<memref::GetGlobalOp, gpu::DynamicSharedMemoryOp>(op);
  }

  Values unpack(CodeBuilder &b, Value source) override {
    Values flat = b.make<memref::ExtractStridedMetadataOp>(source).getResults();
    flat[0] = b.make<BasePointerOp>(source);
    return flat;
  }

  /// With constants for what the type says, which a loop may have hidden.
  Descriptor describe(CodeBuilder &b, Value memref) {
    auto type = cast<MemRefType>(memref.getType());
    auto [strides, offset] = type.getStridesAndOffset();
    Values flat = parts(memref);
    size_t next = 1;
    auto take = [&](int64_t known) {
      Value value = flat[next++];
      return ShapedType::isDynamic(known) ? value : b.index(known);
    };
    return {flat[0], take(offset), llvm::map_to_vector(type.getShape(), take),
            llvm::map_to_vector(strides, take)};
  }

  /// A new buffer, whose pointer `allocate` makes from its length.
  static Values allocate(CodeBuilder &b, MemRefType type, ValueRange dynamic,
                         function_ref<Value(Value elements)> allocate) {
    auto [strides, offset] = type.getStridesAndOffset();
    Descriptor result;
    result.sizes = getValueOrCreateConstantIndexOp(
        b, b.getLoc(),
        getMixedValues(type.getShape(), dynamic, b.getContext()));
    result.strides.resize(strides.size());
    Value elements = b.index(1);
    for (size_t dim : llvm::reverse(llvm::seq(strides.size()))) {
      result.strides[dim] = ShapedType::isDynamic(strides[dim])
                                ? elements
                                : b.index(strides[dim]);
      elements = b.mul(elements, result.sizes[dim]);
    }
    if (std::optional<int64_t> bytes = getStaticBytes(type))
      elements = b.index(*bytes / getByteSize(type.getElementType()));
    result.offset = b.index(offset);
    result.pointer = allocate(elements);
    return result.flatten();
  }

  /// One block_buffer for each buffer, however many ops name it.
  Value getBlockBuffer(CodeBuilder &b, WorkgroupMemoryOp op) {
    Value &buffer = blockBuffers[op.getOffset()];
    if (!buffer)
      buffer =
          CodeBuilder(op.getLoc(), &b.getFunction().front())
              .make<BlockBufferOp>(getStaticBytes(op.getType()).value_or(0));
    return buffer;
  }

  FailureOr<Values> split(CodeBuilder &b, Operation *op) override {
    auto first = [&] { return describe(b, op->getOperand(0)); };
    auto values = [&](ArrayRef<OpFoldResult> mixed) {
      return getValueOrCreateConstantIndexOp(b, b.getLoc(), mixed);
    };
    return TypeSwitch<Operation *, FailureOr<Values>>(op)
        .Case([&](BasePointerOp) { return Values{first().pointer}; })
        .Case([&](memref::ExtractStridedMetadataOp) {
          Values flat = first().flatten();
          flat.insert(flat.begin() + 1, b.index(0));
          return flat;
        })
        .Case([&](memref::ExtractAlignedPointerAsIndexOp) {
          return Values{b.fromStorage(
              b.make<LLVM::PtrToIntOp>(b.getI64Type(), first().pointer),
              b.getIndexType())};
        })
        .Case([&](memref::RankOp) {
          return Values{b.index(std::ssize(first().sizes))};
        })
        .Case([&](memref::DimOp dim) {
          Values sizes = first().sizes;
          Value size = b.index(0);
          for (auto [i, candidate] : llvm::enumerate(sizes))
            size = b.select(b.compare(Predicate::eq, dim.getIndex(),
                                      static_cast<int64_t>(i)),
                            candidate, size);
          return Values{size};
        })
        .Case<memref::CastOp, memref::MemorySpaceCastOp,
              memref::AssumeAlignmentOp, memref::DistinctObjectsOp>([&](auto) {
          Values flat;
          for (Value memref : op->getOperands())
            flat.append(describe(b, memref).flatten());
          return flat;
        })
        .Case([&](memref::ReinterpretCastOp cast) {
          return Descriptor{first().pointer, values(cast.getMixedOffsets())[0],
                            values(cast.getMixedSizes()),
                            values(cast.getMixedStrides())}
              .flatten();
        })
        .Case([&](memref::TransposeOp transpose) {
          Descriptor view = first();
          AffineMap order = transpose.getPermutation();
          view.sizes = applyPermutationMap<Value>(order, view.sizes);
          view.strides = applyPermutationMap<Value>(order, view.strides);
          return view.flatten();
        })
        .Case([&](vector::TypeCastOp cast) {
          Descriptor view = first();
          return allocate(b, cast.getType(), {}, [&](Value) {
            return b.advance(view.pointer,
                             cast.getMemRefType().getElementType(),
                             view.offset);
          });
        })
        .Case([&](memref::ViewOp view) {
          return allocate(b, view.getType(), view.getSizes(), [&](Value) {
            return b.advance(first().pointer, b.getI8Type(),
                             view.getByteShift());
          });
        })
        .Case([&](WorkgroupMemoryOp shared) {
          return allocate(b, shared.getType(), {},
                          [&](Value) { return getBlockBuffer(b, shared); });
        })
        .Case([&](memref::AllocaOp alloca) -> FailureOr<Values> {
          if (!getStaticBytes(alloca.getType()))
            return failure();
          return allocate(b, alloca.getType(), {}, [&](Value elements) {
            return b.stackSlot(alloca.getType().getElementType(),
                               getConstantIntValue(elements).value_or(0));
          });
        })
        .Case([&](memref::AllocOp alloc) -> FailureOr<Values> {
          MemRefType type = alloc.getType();
          if (!type.getLayout().isIdentity() && !getStaticBytes(type))
            return failure();
          return allocate(
              b, type, alloc.getDynamicSizes(), [&](Value elements) {
                Value bytes =
                    b.mul(elements, getByteSize(type.getElementType()));
                return b.call("malloc", b.toStorage(bytes), b.pointerType());
              });
        })
        .Case([&](memref::DeallocOp) {
          b.call("free", first().pointer);
          return Values();
        })
        .Case([&](memref::PrefetchOp) { return Values(); })
        .Default(failure());
  }

  DenseMap<uint64_t, Value> blockBuffers;
};
} // namespace

/// Leaves only ops on metadata for the splitter.
static void lowerAccess(Operation *op) {
  CodeBuilder b(op);
  if (auto load = dyn_cast<memref::LoadOp>(op)) {
    replaceOp(op, b.load(load.getType(),
                         b.address(load.getMemref(), load.getIndices())));
  } else if (auto store = dyn_cast<memref::StoreOp>(op)) {
    b.store(store.getValue(), b.address(store.getMemref(), store.getIndices()));
    op->erase();
  } else if (isa<ub::PoisonOp>(op) &&
             op->getResult(0).getType().isSignlessIntOrIndexOrFloat()) {
    // In a mask, one lane's poison would spread to the others.
    replaceOp(op, b.zero(op->getResult(0).getType()));
  }
}

/// Passing a memref to an inlined function often hides its rank for a while.
static void restoreRank(memref::CastOp op) {
  auto ranked = dyn_cast<MemRefType>(op.getSource().getType());
  if (!ranked || op.getType().hasRank())
    return;
  for (Operation *user : llvm::make_early_inc_range(op->getUsers())) {
    auto back = dyn_cast<memref::CastOp>(user);
    if (isa<memref::DimOp, memref::RankOp, memref::ReinterpretCastOp>(user) ||
        (back &&
         cast<MemRefType>(back.getType()).getRank() == ranked.getRank()))
      user->setOperand(0, op.getSource());
  }
  if (op.use_empty())
    op.erase();
}

/// What later passes cannot follow.
static bool isOpaque(Operation *op, bool keepsOthers) {
  if (op->getNumRegions() > 0 &&
      !isa<gpu::GPUFuncOp, scf::IfOp, scf::ForOp, scf::WhileOp, SerialOp,
           gpu::AllReduceOp>(op))
    return true;
  if (auto alloca = dyn_cast<LLVM::AllocaOp>(op))
    return !isa<gpu::GPUFuncOp>(op->getParentOp()) ||
           !getConstantIntValue(alloca.getArraySize());
  return !keepsOthers && !llvm::all_of(op->getResultTypes(), isScalar) &&
         !op->getParentOfType<SerialOp>() &&
         !isa<memref::GetGlobalOp, gpu::DynamicSharedMemoryOp,
              memref::ExtractStridedMetadataOp>(op);
}

/// A call that is left leads to recursion, or to too much code to inline.
static bool callsDeviceFunction(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  if (!call)
    return false;
  auto callee =
      dyn_cast_if_present<FunctionOpInterface>(call.resolveCallable());
  return !callee || !callee.isExternal();
}

static LogicalResult flatten(gpu::GPUFuncOp kernel, bool keepsOthers) {
  if (Operation *call = findOp(kernel, callsDeviceFunction))
    return call->emitError("this call is recursive, or cannot be inlined");
  llvm::for_each(collect<memref::CastOp>(kernel), restoreRank);
  auto isUnranked = llvm::IsaPred<UnrankedMemRefType>;
  if (Operation *op = findOp(kernel, [&](Operation *op) {
        return llvm::any_of(op->getOperandTypes(), isUnranked) ||
               llvm::any_of(op->getResultTypes(), isUnranked);
      }))
    return op->emitError("it does not take unranked memrefs");
  for (Operation *op : collect<Operation *>(kernel))
    lowerAccess(op);
  if (failed(MemRefSplitter().run(kernel)))
    return failure();
  if (Operation *op = findOp(
          kernel, [&](Operation *op) { return isOpaque(op, keepsOthers); }))
    return op->emitError() << "it does not take '" << op->getName() << "'";
  return success();
}

namespace {
struct FlattenMemRefsPass
    : heddle::impl::FlattenMemRefsBase<FlattenMemRefsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(flatten(getOperation(), keepsOthers)))
      signalPassFailure();
  }
};
} // namespace
