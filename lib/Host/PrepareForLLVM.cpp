// Removes what upstream's conversions to LLVM do not know.

#include "heddle/Host/Passes.h"
#include "heddle/Support/CodeBuilder.h"

namespace heddle {
#define GEN_PASS_DEF_PREPAREFORLLVM
#include "heddle/Host/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// Reads the pointer from the descriptor that upstream's lowering makes.
static void lower(BasePointerOp op) {
  constexpr int64_t kAlignedPointerField = 1;
  CodeBuilder b(op);
  Value memref = op.getMemref();
  replaceOp(op, {b.make<LLVM::ExtractValueOp>(
                    b.bridge(memref, getLLVMType(memref.getType())),
                    kAlignedPointerField)});
}

/// Outside heddle.lanes, threads already run one after another.
static void lower(SerialOp op) {
  replaceOp(op, CodeBuilder(op).inlineCopy(op.getRegion(), {}));
}

/// Upstream's lowering comes after the body has turned into several blocks,
/// which the op does not allow.
static void lower(memref::AllocaScopeOp op) {
  CodeBuilder b(op);
  Value stack = b.make<LLVM::StackSaveOp>(b.pointerType());
  Values results = b.inlineCopy(op.getRegion(), {});
  b.make<LLVM::StackRestoreOp>(stack);
  replaceOp(op, results);
}

/// Upstream allocates only dense buffers.
template <typename OpT>
static void lowerLayout(OpT op) {
  MemRefType type = op.getType();
  std::optional<int64_t> bytes = getStaticBytes(type);
  if (type.getLayout().isIdentity() || !bytes)
    return;
  CodeBuilder b(op);
  Type element = type.getElementType();
  Value dense =
      b.make<OpT>(MemRefType::get(*bytes / getByteSize(element), element),
                  op.getAlignmentAttr());
  auto [strides, offset] = type.getStridesAndOffset();
  replaceOp(op, {b.make<memref::ReinterpretCastOp>(type, dense, offset,
                                                   type.getShape(), strides)});
}

/// Lowerings and LLVM call functions such as `free`, `expf` and `memset` by
/// name. A program may define one of them, or declare it with another type.
static void renameSymbols(ModuleOp module) {
  SymbolTableCollection tables;
  SymbolUserMap users(tables, module);
  for (auto symbol : module.getOps<SymbolOpInterface>()) {
    if (!isa<FunctionOpInterface, memref::GlobalOp>(*symbol))
      continue;
    StringRef name = symbol.getName();
    bool external = isExternal(symbol);
    // The callee of a C wrapper is named after it.
    bool isWrapper =
        external &&
        symbol->hasAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName());
    if (isWrapper || name.find_first_of(".\01") != StringRef::npos ||
        !(external || symbol.isPrivate()))
      continue;
    // LLVM drops a leading \01 when it writes the object file.
    auto renamed = StringAttr::get(module.getContext(),
                                   external ? "\01" + name : name + ".own");
    users.replaceAllUsesWith(symbol, renamed);
    symbol.setName(renamed);
  }
}

namespace {
struct PrepareForLLVMPass
    : heddle::impl::PrepareForLLVMBase<PrepareForLLVMPass> {
  void runOnOperation() override {
    replaceTypes(getOperation(), stripMemorySpaces);
    for (Operation *op : collect<Operation *>(getOperation()))
      TypeSwitch<Operation *>(op)
          .Case<SerialOp, BasePointerOp, memref::AllocaScopeOp>(
              [](auto typed) { lower(typed); })
          .Case<memref::AllocOp, memref::AllocaOp>(
              [](auto typed) { lowerLayout(typed); });
    renameSymbols(getOperation());
  }
};
} // namespace
