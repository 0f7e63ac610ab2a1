// Calls libdevice for the math that has no exact instruction.

#include "heddle/Targets/NVIDIA/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_CALLLIBDEVICE
#include "heddle/Targets/NVIDIA/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// Whether the IR allows, and libdevice has, a faster and looser form for f32.
static bool mayApproximate(Operation *op, StringRef name) {
  auto flagged = dyn_cast<arith::ArithFastMathInterface>(op);
  return flagged &&
         bitEnumContainsAll(flagged.getFastMathFlagsAttr().getValue(),
                            arith::FastMathFlags::afn) &&
         llvm::is_contained(
             {"cos", "exp", "log", "log10", "log2", "pow", "sin", "tan"}, name);
}

static std::string spell(Operation *op, StringRef name, bool isDouble) {
  StringRef form = !isDouble && mayApproximate(op, name) ? "fast_" : "";
  return ("__nv_" + form + name + (isDouble ? "" : "f")).str();
}

static Value buildRsqrt(CodeBuilder &b, const Values &operands) {
  return b.intrinsic("llvm.nvvm.rsqrt.approx.f", operands, b.getF32Type());
}

namespace {
struct CallLibdevicePass : heddle::impl::CallLibdeviceBase<CallLibdevicePass> {
  void runOnOperation() override {
    for (auto op : collect<math::RsqrtOp>(getOperation()))
      if (!getElementTypeOrSelf(op).isF64())
        replaceByElement(op, buildRsqrt);
    callMathLibrary(getOperation(), spell);
  }
};
} // namespace
