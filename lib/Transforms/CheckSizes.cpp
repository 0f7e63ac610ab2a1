// Refuses values and globals that LLVM would take too long over.

#include "heddle/Support/Types.h"
#include "heddle/Transforms/Passes.h"

#include "llvm/Support/FormatVariadic.h"

namespace heddle {
#define GEN_PASS_DEF_CHECKSIZES
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static constexpr int64_t kMaxIntegerBits = 4096;
static constexpr int64_t kMaxRank = 64;
static constexpr int64_t kMaxVectorRow = 4096;
static constexpr int64_t kMaxValueElements = 65536;
/// Code reaches them by 32-bit offsets.
static constexpr uint64_t kMaxGlobalBytes = uint64_t{1792} << 20;

/// The scalars in one value; it saturates.
static uint64_t countElements(Type type) {
  uint64_t count = 1;
  if (auto vector = dyn_cast<VectorType>(type))
    for (uint64_t size : vector.getShape())
      count = llvm::SaturatingMultiply(count, size);
  return count;
}

/// As the end of a sentence; empty if it is within the limits.
static std::string findExcess(Type type) {
  auto say = [](StringRef what, int64_t limit) {
    return llvm::formatv("{} of more than {}", what, limit).str();
  };
  if (type.isInteger() && type.getIntOrFloatBitWidth() > kMaxIntegerBits)
    return say("an integer", kMaxIntegerBits) + " bits";
  if (type.isInteger(0))
    return "an integer of no bits";
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped)
    return "";
  if (shaped.hasRank() && shaped.getRank() > kMaxRank)
    return say("a type", kMaxRank) + " dimensions";
  if (countElements(type) > kMaxValueElements)
    return say("a vector", kMaxValueElements) + " elements";
  if (isa<VectorType>(type) && shaped.getRank() > 0 &&
      shaped.getShape().back() > kMaxVectorRow)
    return say("a vector with rows", kMaxVectorRow) + " elements";
  return findExcess(shaped.getElementType());
}

namespace {
struct CheckSizesPass : heddle::impl::CheckSizesBase<CheckSizesPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    uint64_t globalBytes = 0;
    WalkResult result = getOperation().walk([&](Operation *op) -> WalkResult {
      SmallVector<Type> types(op->getResultTypes());
      llvm::append_range(types, op->getOperandTypes());
      for (Type type : types)
        if (std::string excess = findExcess(type); !excess.empty())
          return op->emitError()
                 << "this has " << excess << ", which is past Heddle's limits";
      auto global = dyn_cast<memref::GlobalOp>(op);
      if (!global || global.isExternal() || isWorkgroupMemory(global.getType()))
        return WalkResult::advance();
      globalBytes = llvm::SaturatingAdd<uint64_t>(
          globalBytes, getStaticBytes(global.getType()).value_or(0));
      if (globalBytes > kMaxGlobalBytes)
        return op->emitError() << "globals may take " << (kMaxGlobalBytes >> 20)
                               << " MiB in all; use memref.alloc for more";
      return WalkResult::advance();
    });
    if (result.wasInterrupted())
      signalPassFailure();
  }
};
} // namespace
