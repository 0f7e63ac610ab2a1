// Decides which kernels get 32-bit indices, and guards their launches.

#include "IndexNarrower.h"
#include "heddle/Support/CodeBuilder.h"
#include "heddle/Transforms/Passes.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"

namespace heddle {
#define GEN_PASS_DEF_NARROWINDICES
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static constexpr unsigned kIndexBits = 31;

namespace {
/// Builds tests of a launch's operands, which fold where those are constant.
class GuardBuilder : public CodeBuilder {
public:
  explicit GuardBuilder(gpu::LaunchFuncOp launch)
      : CodeBuilder(launch), launch(launch) {}

  Value buffersFit() {
    Value all = boolean(true);
    for (Value operand : launch.getKernelOperands())
      if (auto type = dyn_cast<MemRefType>(operand.getType());
          type && !hasNarrowSpan(type))
        all = bitAnd(all, bufferFits(operand));
    return all;
  }

  /// Whether the index arguments are from -2^31 up to `end`.
  Value indicesFit(int64_t end) {
    Value all = boolean(true);
    for (Value operand : launch.getKernelOperands())
      if (operand.getType().isIndex())
        all = bitAnd(all,
                     compare(Predicate::ult, add(operand, -int64_t{INT32_MIN}),
                             end - INT32_MIN));
    return all;
  }

  /// Whether each thread's global id does.
  Value gridFits() {
    Value all = boolean(true);
    for (unsigned dim : llvm::seq(3U))
      all =
          bitAnd(all, compare(Predicate::sle,
                              mul(get(launch.getGridSizeOperandValues(), dim),
                                  get(launch.getBlockSizeOperandValues(), dim)),
                              int64_t{1} << kIndexBits));
    return all;
  }

  Value areWithin(const InputBounds &bounds) {
    Value all = boolean(true);
    for (auto [input, bits] : bounds)
      all = bitAnd(all, isBelow(get(input), bits));
    return all;
  }

private:
  Value isBelow(Value value, unsigned bits) {
    return compare(Predicate::ule, value, llvm::maxIntN(bits + 1));
  }

  Value get(gpu::KernelDim3 sizes, unsigned dim) {
    return castInteger(std::array{sizes.x, sizes.y, sizes.z}[dim],
                       getIndexType());
  }

  Value get(LaunchInput input) {
    if (input.kind == LaunchInput::GridSize)
      return get(launch.getGridSizeOperandValues(), input.dim);
    Value operand = launch.getKernelOperand(input.argument);
    return input.kind == LaunchInput::Integer
               ? operand
               : createOrFold<memref::DimOp>(operand, index(input.dim));
  }

  /// Each field and each term is tested too, so that the sum cannot overflow.
  Value bufferFits(Value memref) {
    auto metadata = make<memref::ExtractStridedMetadataOp>(memref);
    auto get = [&](OpFoldResult field) {
      return getValueOrCreateConstantIndexOp(*this, getLoc(), field);
    };
    Value last = get(metadata.getConstifiedMixedOffset());
    Value all = isBelow(last, kIndexBits);
    for (auto [size, stride] :
         llvm::zip(metadata.getConstifiedMixedSizes(),
                   metadata.getConstifiedMixedStrides())) {
      Value step =
          createOrFold<math::AbsIOp>(castInteger(get(stride), getI64Type()));
      Value term =
          mul(add(createOrFold<arith::MaxSIOp>(get(size), index(1)), -1),
              castInteger(step, getIndexType()));
      last = add(last, term);
      for (Value part : {get(size), step, last})
        all = bitAnd(all, isBelow(part, kIndexBits));
    }
    return all;
  }

  gpu::LaunchFuncOp launch;
};
} // namespace

static LogicalResult requireFit(gpu::LaunchFuncOp launch) {
  GuardBuilder b(launch);
  std::pair<Value, StringRef> tests[] = {
      {b.buffersFit(), "a buffer of this launch spans more elements"},
      {b.gridFits(), "this launch has more threads along one dimension"},
      {b.indicesFit(int64_t{1} << 32),
       "an index argument of this launch is larger"}};
  for (auto [holds, problem] : tests) {
    std::string message =
        (problem + " than 32 bits can count; use --index-bitwidth auto").str();
    if (matchPattern(holds, m_Zero()))
      return launch.emitError(message);
    if (!matchPattern(holds, m_One()))
      b.make<cf::AssertOp>(holds, message);
  }
  return success();
}

static LogicalResult verifyFit(gpu::GPUFuncOp kernel) {
  for (Type type : kernel.getArgumentTypes())
    if (auto memref = dyn_cast<MemRefType>(type);
        memref && getStaticBytes(memref) && !hasNarrowSpan(memref))
      return kernel.emitError() << memref
                                << " spans more elements than 32 bits can "
                                   "count; use --index-bitwidth auto";
  for (auto op : collect<arith::ConstantIndexOp>(kernel))
    if (!op->use_empty() && !llvm::isInt<32>(op.value()) &&
        !llvm::isUInt<32>(op.value()))
      return (*op->user_begin())->emitError()
             << "the index " << op.value()
             << " does not fit 32 bits; use --index-bitwidth auto";
  return success();
}

/// Whether an access multiplies by a stride that only the launch knows.
static bool hasDynamicStride(gpu::GPUFuncOp kernel) {
  return llvm::any_of(kernel.getArguments(), [](Value argument) {
    auto type = dyn_cast<MemRefType>(argument.getType());
    return type && !argument.use_empty() &&
           ShapedType::isDynamicShape(type.getStridesAndOffset().first);
  });
}

static void pickVersion(gpu::LaunchFuncOp launch, gpu::GPUFuncOp narrow,
                        const InputBounds &bounds) {
  GuardBuilder b(launch);
  Value fits = b.buffersFit();
  fits = b.bitAnd(fits, b.indicesFit(int64_t{1} << kIndexBits));
  fits = b.bitAnd(fits, b.areWithin(bounds));
  if (matchPattern(fits, m_One()))
    return setKernel(launch, narrow);
  replaceOp(launch,
            b.ifElse(
                fits, launch.getResultTypes(),
                [&] {
                  auto copy = cast<gpu::LaunchFuncOp>(b.clone(*launch));
                  setKernel(copy, narrow);
                  return Values(copy.getResults());
                },
                [&] { return Values(b.clone(*launch)->getResults()); }));
}

namespace {
struct NarrowIndicesPass : heddle::impl::NarrowIndicesBase<NarrowIndicesPass> {
  using Base::Base;

  void narrow(gpu::GPUFuncOp kernel, const InputBounds &bounds = {}) {
    narrowIndices(kernel, bounds, {force, linearize});
  }

  void addNarrowVersion(gpu::GPUFuncOp kernel,
                        ArrayRef<gpu::LaunchFuncOp> launches,
                        SymbolTable &symbols) {
    InputBounds bounds = findNarrowBounds(kernel);
    if (bounds.empty() && !(linearize && hasDynamicStride(kernel)))
      return;
    gpu::GPUFuncOp version = kernel.clone();
    version.setName((kernel.getName() + "_narrow").str());
    version->setAttr(kNarrowAttr, UnitAttr::get(&getContext()));
    symbols.insert(version, std::next(kernel->getIterator()));
    narrow(version, bounds);
    for (gpu::LaunchFuncOp launch : launches)
      pickVersion(launch, version, bounds);
  }

  void runOnOperation() override {
    SymbolTableCollection symbols;
    for (auto &[kernel, launches] : findLaunches(getOperation())) {
      if (force) {
        if (!llvm::all_of(
                launches,
                [](auto launch) { return succeeded(requireFit(launch)); }) ||
            failed(verifyFit(kernel)))
          return signalPassFailure();
        kernel->setAttr(kNarrowAttr, UnitAttr::get(&getContext()));
      } else if (!launches.empty()) {
        addNarrowVersion(kernel, launches,
                         symbols.getSymbolTable(kernel->getParentOp()));
      }
      narrow(kernel);
    }
  }
};
} // namespace
