// Expands the ops on whole buffers into loads and stores.

#include "Expansions.h"

#include "mlir/Dialect/AMDGPU/IR/AMDGPUDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace heddle;

/// Calls `access` with whether each element of an amdgpu buffer op is in
/// bounds, and its address. The hardware checks against the whole buffer, and
/// adds `sgprOffset` afterwards.
template <typename OpT>
static void forEachBufferElement(
    CodeBuilder &b, OpT op, Type type,
    function_ref<void(int64_t, Value inBounds, Value pointer)> access) {
  auto toIndex = [&](Value value) {
    return b.castInteger(value, b.getIndexType());
  };
  auto metadata = b.make<memref::ExtractStridedMetadataOp>(op.getMemref());
  Value position = b.index(op.getIndexOffset().value_or(0));
  Value extent = b.index(metadata.getSizes().empty());
  for (auto [index, size, stride] :
       llvm::zip(op.getIndices(), metadata.getSizes(), metadata.getStrides())) {
    position = b.add(position, b.mul(toIndex(index), stride));
    extent = b.make<arith::MaxUIOp>(extent, b.mul(size, stride));
  }
  Type element = getElementTypeOrSelf(op.getMemref());
  Value base = b.address(op.getMemref());
  if (Value shift = op.getSgprOffset())
    base = b.advance(base, element, toIndex(shift));
  auto vector = dyn_cast<VectorType>(type);
  for (int64_t i : llvm::seq(vector ? vector.getNumElements() : 1)) {
    Value at = b.add(position, i);
    access(i,
           op.getBoundsCheck() ? b.compare(Predicate::ult, at, extent)
                               : b.boolean(true),
           b.advance(base, element, at));
  }
}

static void expand(amdgpu::RawBufferLoadOp op) {
  CodeBuilder b(op);
  Type element = getElementTypeOrSelf(op.getType());
  Values loaded;
  forEachBufferElement(
      b, op, op.getType(), [&](int64_t, Value inBounds, Value pointer) {
        loaded.append(b.ifElse(
            inBounds, element, [&] { return Values{b.load(element, pointer)}; },
            [&] { return Values{b.zero(element)}; }));
      });
  if (isa<VectorType>(op.getType()))
    loaded = {b.make<vector::FromElementsOp>(op.getType(), loaded)};
  replaceOp(op, loaded);
}

static void expand(amdgpu::RawBufferStoreOp op) {
  CodeBuilder b(op);
  Value value = op.getValue();
  forEachBufferElement(b, op, value.getType(),
                       [&](int64_t i, Value inBounds, Value pointer) {
                         b.ifThen(inBounds, [&] {
                           b.store(isa<VectorType>(value.getType())
                                       ? b.make<vector::ExtractOp>(value, i)
                                       : value,
                                   pointer);
                         });
                       });
  op.erase();
}

/// Calls `body` for each position in `memref`. The index of dimension `skipped`
/// is left null.
static void forEachPosition(CodeBuilder &b, Value memref,
                            function_ref<void(Values)> body,
                            int64_t skipped = -1, Values indices = {}) {
  auto dim = static_cast<int64_t>(indices.size());
  if (dim == cast<MemRefType>(memref.getType()).getRank())
    return body(indices);
  auto descend = [&](Value index) {
    indices.push_back(index);
    forEachPosition(b, memref, body, skipped, indices);
  };
  if (dim == skipped)
    return descend({});
  b.forEach(b.index(0), b.make<memref::DimOp>(memref, dim), 1, descend);
}

static void expand(memref::CopyOp op) {
  if (!op->getParentOfType<gpu::GPUModuleOp>() ||
      !llvm::all_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>))
    return;
  CodeBuilder b(op);
  forEachPosition(b, op.getSource(), [&](const Values &indices) {
    b.make<memref::StoreOp>(b.make<memref::LoadOp>(op.getSource(), indices),
                            op.getTarget(), indices);
  });
  op.erase();
}

/// The transfer is over when it returns, so there is nothing to wait for.
static void expand(memref::DmaStartOp op) {
  if (op.isStrided())
    return;
  CodeBuilder b(op);
  Type type = cast<MemRefType>(op.getSrcMemRef().getType()).getElementType();
  Value from = b.address(op.getSrcMemRef(), op.getSrcIndices());
  Value to = b.address(op.getDstMemRef(), op.getDstIndices());
  b.forEach(b.index(0), op.getNumElements(), 1, [&](Value i) {
    Value element = b.load(type, b.advance(from, type, i));
    b.store(element, b.advance(to, type, i));
  });
  op.erase();
}

static void expand(memref::DmaWaitOp op) { op.erase(); }

/// Upstream decomposes it only on tensors.
static void expand(linalg::SoftmaxOp op) {
  CodeBuilder b(op);
  Value input = op.getInput();
  Type type = getElementTypeOrSelf(input);
  if (!isa<FloatType>(type) || type != getElementTypeOrSelf(op.getOutput()))
    return;
  auto dim = static_cast<int64_t>(op.getDimension());
  auto emitRow = [&](Values indices) {
    auto fold = [&](double start,
                    function_ref<Value(Value total, Value x)> step) {
      Value size = b.make<memref::DimOp>(input, dim);
      return b
          .forLoop(b.index(0), size, b.index(1), b.real(type, start),
                   [&](Value i, ValueRange total) {
                     indices[dim] = i;
                     return Values{step(
                         total[0], b.make<memref::LoadOp>(input, indices))};
                   })
          .front();
    };
    Value peak = fold(-INFINITY, [&](Value total, Value x) -> Value {
      return b.make<arith::MaxNumFOp>(total, x);
    });
    auto weigh = [&](Value x) -> Value {
      return b.make<math::ExpOp>(b.make<arith::SubFOp>(x, peak));
    };
    Value sum = fold(0, [&](Value total, Value x) -> Value {
      return b.make<arith::AddFOp>(total, weigh(x));
    });
    fold(0, [&](Value unused, Value x) {
      b.make<memref::StoreOp>(b.make<arith::DivFOp>(weigh(x), sum),
                              op.getOutput(), indices);
      return unused;
    });
  };
  forEachPosition(b, input, emitRow, dim);
  op.erase();
}

void heddle::expandMemoryOp(Operation *op) {
  TypeSwitch<Operation *>(op)
      .Case<amdgpu::RawBufferLoadOp, amdgpu::RawBufferStoreOp, memref::CopyOp,
            memref::DmaStartOp, memref::DmaWaitOp, linalg::SoftmaxOp>(
          [](auto typed) { expand(typed); });
}
