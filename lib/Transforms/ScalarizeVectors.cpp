// Splits each thread's vectors into scalars.

#include "ValueSplitter.h"
#include "heddle/Support/Elements.h"
#include "heddle/Transforms/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_SCALARIZEVECTORS
#include "heddle/Transforms/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static constexpr int64_t kMaxElements = 1024;

namespace {
class VectorSplitter : public ValueSplitter {
  bool isCompound(Type type) override { return isa<VectorType>(type); }

  SmallVector<Type> getPartTypes(Type type) override {
    return SmallVector<Type>(cast<VectorType>(type).getNumElements(),
                             getElementTypeOrSelf(type));
  }

  Values unpack(CodeBuilder &b, Value source) override {
    return extractElements(b, source);
  }

  FailureOr<Values> split(CodeBuilder &, Operation *op) override {
    std::optional<Values> results = computeByElement(
        op, [&](Value vector, size_t index) { return part(vector, index); });
    if (!results)
      return failure();
    return *results;
  }
};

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
