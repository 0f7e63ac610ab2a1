// Fits subgroup_mma ops to the cooperative matrices of a device.

#include "heddle/Targets/Vulkan/Passes.h"
#include "heddle/Transforms/MatrixBuilder.h"

#include "llvm/Support/FormatVariadic.h"

namespace heddle {
#define GEN_PASS_DEF_PREPAREVULKANMATRICES
#include "heddle/Targets/Vulkan/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

using gpu::MMAMatrixType;

static MMAMatrixType getMatrixType(Value matrix) {
  return cast<MMAMatrixType>(matrix.getType());
}

/// As in VulkanTraits::products.
static std::string spell(gpu::SubgroupMmaComputeOp op, Type sum) {
  MMAMatrixType lhs = getMatrixType(op.getOpA());
  MMAMatrixType rhs = getMatrixType(op.getOpB());
  return llvm::formatv("{}x{}x{}:{}:{}:{}", lhs.getShape()[0],
                       rhs.getShape()[1], lhs.getShape()[1],
                       lhs.getElementType(), rhs.getElementType(),
                       getSignless(sum));
}

/// Whether `type` has its place in `product`.
static bool fits(MMAMatrixType type, StringRef product) {
  SmallVector<StringRef> parts;
  llvm::SplitString(product, parts, "x:");
  parts.resize(6);
  auto [rows, columns, element] =
      StringSwitch<std::array<int, 3>>(type.getOperand())
          .Case("AOp", {0, 2, 3})
          .Case("BOp", {2, 1, 4})
          .Default({0, 1, 5});
  Type own = type.getOperand() == "COp" ? getSignless(type.getElementType())
                                        : type.getElementType();
  return parts[rows] == std::to_string(type.getShape()[0]) &&
         parts[columns] == std::to_string(type.getShape()[1]) &&
         parts[element] == llvm::formatv("{}", own).str();
}

static LogicalResult verifyShapes(Operation *op, const VulkanTraits &traits) {
  auto refuse = [&](const std::string &what) {
    InFlightDiagnostic error = op->emitError()
                               << "the Vulkan device has no " << what;
    error.attachNote() << "its products, as MxNxK:A:B:C, are "
                       << llvm::join(traits.products, ", ");
    return error;
  };
  auto matrix = op->getNumResults() == 1
                    ? dyn_cast<MMAMatrixType>(op->getResult(0).getType())
                    : nullptr;
  if (!matrix)
    return success();
  BlockSize block = BlockSize::of(op->getParentOfType<FunctionOpInterface>());
  if (block.threads() % traits.subgroupSize != 0)
    return op->emitError() << "a matrix needs whole subgroups of "
                           << traits.subgroupSize << ", and the block has "
                           << block.threads() << " threads";
  auto product = dyn_cast<gpu::SubgroupMmaComputeOp>(op);
  if (product)
    addVulkanNeeds(op->getParentOfType<FunctionOpInterface>(),
                   "mma=" + spell(product, matrix.getElementType()));
  if (traits.products.empty())
    return success();
  if (llvm::none_of(traits.products,
                    [&](StringRef product) { return fits(matrix, product); }))
    return refuse(llvm::formatv("{}", matrix));
  if (product && !llvm::is_contained(traits.products,
                                     spell(product, matrix.getElementType())))
    return refuse("product " + spell(product, matrix.getElementType()));
  return success();
}

/// Sums are f32, as on the other targets. This `extf` rounds, which the next
/// pass allows.
static void widenSums(gpu::SubgroupMmaComputeOp op) {
  MMAMatrixType type = getMatrixType(op);
  if (!type.getElementType().isF16())
    return;
  CodeBuilder b(op);
  auto convert = [&](Value matrix, Type element) -> Value {
    return b.make<gpu::SubgroupMmaElementwiseOp>(
        MMAMatrixType::get(type.getShape(), element, type.getOperand()), matrix,
        gpu::MMAElementwiseOp::EXTF);
  };
  Value sums = convert(op.getOpC(), b.getF32Type());
  replaceOp(op, convert(b.make<gpu::SubgroupMmaComputeOp>(
                            sums.getType(), op.getOpA(), op.getOpB(), sums,
                            nullptr, nullptr),
                        type.getElementType()));
}

/// SPIR-V has no such op on matrices.
static void expandByElement(gpu::SubgroupMmaElementwiseOp op) {
  if (op.getOpType() != gpu::MMAElementwiseOp::MAXF &&
      op.getOpType() != gpu::MMAElementwiseOp::MINF)
    return;
  CodeBuilder b(op);
  Value first = op.getArgs().front();
  auto update = [&](Value index, ValueRange matrix) {
    Values operands =
        llvm::map_to_vector(op.getArgs(), [&](Value operand) -> Value {
          return b.make<gpu::SubgroupMmaExtractThreadLocalOp>(
              getMatrixType(operand).getElementType(), operand, index);
        });
    Value element = b.makeNamed(getArithOp(op.getOpType()).first, operands,
                                operands[0].getType());
    return Values{b.make<gpu::SubgroupMmaInsertThreadLocalOp>(
        first.getType(), element, matrix[0], index)};
  };
  replaceOp(op, b.forLoop(b.index(0), b.make<MatrixLengthOp>(first), b.index(1),
                          first, update));
}

/// An access acts for the whole subgroup at once, so barriers surround it.
template <typename OpT>
static LogicalResult lowerAccess(OpT op, Value memref, MMAMatrixType type) {
  CodeBuilder b(op);
  int64_t lead = op.getLeadDimension().getSExtValue();
  bool isTransposed = op.getTransposeAttr() != nullptr;
  int64_t bytes = getByteSize(type.getElementType());
  int64_t alignment =
      std::min(kVulkanAlignment, type.getShape()[isTransposed ? 0 : 1] * bytes);
  std::string rule =
      "on Vulkan, each row of a matrix must start at a multiple of " +
      std::to_string(alignment) + " bytes";
  if (lead * bytes % alignment != 0)
    return op.emitError(rule);
  Value address = b.address(memref, op.getIndices());
  b.make<cf::AssertOp>(
      b.compare(
          Predicate::eq,
          b.urem(b.make<LLVM::PtrToIntOp>(b.getI64Type(), address), alignment),
          0),
      rule);
  b.make<SubgroupBarrierOp>();
  Operation *access =
      op->getNumResults()
          ? b.make<LoadMatrixOp>(type, address, lead, isTransposed)
                .getOperation()
          : b.make<StoreMatrixOp>(op->getOperand(0), address, lead,
                                  isTransposed);
  b.make<SubgroupBarrierOp>();
  replaceOp(op, access->getResults());
  return success();
}

static LogicalResult prepare(gpu::GPUModuleOp module,
                             const VulkanTraits &traits) {
  if (failed(verifyMatrixOperands(module)))
    return failure();
  llvm::for_each(collect<gpu::SubgroupMmaComputeOp>(module), widenSums);
  if (findOp(module,
             [&](Operation *op) { return failed(verifyShapes(op, traits)); }))
    return failure();
  llvm::for_each(collect<gpu::SubgroupMmaElementwiseOp>(module),
                 expandByElement);
  for (auto op : collect<gpu::SubgroupMmaLoadMatrixOp>(module))
    if (failed(lowerAccess(op, op.getSrcMemref(), getMatrixType(op))))
      return failure();
  for (auto op : collect<gpu::SubgroupMmaStoreMatrixOp>(module))
    if (failed(lowerAccess(op, op.getDstMemref(), getMatrixType(op.getSrc()))))
      return failure();
  return success();
}

namespace {
struct PrepareVulkanMatricesPass
    : heddle::impl::PrepareVulkanMatricesBase<PrepareVulkanMatricesPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(prepare(getOperation(), VulkanTraits(traits))))
      signalPassFailure();
  }
};
} // namespace
