// Lowers strings and C calls, and refuses what is still not LLVM.

#include "heddle/Host/Passes.h"
#include "heddle/Support/CodeBuilder.h"

namespace heddle {
#define GEN_PASS_DEF_FINALIZELLVM
#include "heddle/Host/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// LLVM would align a vector to its whole size, which a memref.view into bytes
/// does not promise.
template <typename OpT>
static void relaxAlignment(OpT op, Type accessed) {
  if (op.getAlignment() || !isa<VectorType, LLVM::LLVMArrayType>(accessed))
    return;
  while (auto array = dyn_cast<LLVM::LLVMArrayType>(accessed))
    accessed = array.getElementType();
  Type element = getElementTypeOrSelf(accessed);
  op.setAlignment(isScalar(element) ? getByteSize(element) : 1);
}

/// Upstream would make a constant for each element of a large splat.
static void packSplat(LLVM::GlobalOp global) {
  constexpr int64_t kFewElements = 4096;
  auto splat = dyn_cast_if_present<SplatElementsAttr>(global.getValueOrNull());
  if (!splat || splat.getNumElements() <= kFewElements ||
      !splat.getElementType().isIntOrFloat() ||
      isPaddedInMemory(splat.getElementType()))
    return;
  CodeBuilder b(global);
  StringRef element(splat.getRawData().data(), splat.getRawData().size());
  size_t bytes = element.size() * splat.getNumElements();
  global.setGlobalType(LLVM::LLVMArrayType::get(b.getI8Type(), bytes));
  global.setAlignment(std::max<uint64_t>(global.getAlignment().value_or(0),
                                         abi::kBufferAlignment));
  if (element.find_first_not_of('\0') == StringRef::npos) {
    global.removeValueAttr();
    b.createBlock(&global.getInitializerRegion());
    b.make<LLVM::ReturnOp>(b.make<LLVM::ZeroOp>(global.getType()).getResult());
    return;
  }
  std::string all = element.str();
  all.reserve(bytes);
  while (all.size() < bytes)
    all.append(all, 0, bytes - all.size());
  global.setValueAttr(b.getStringAttr(all));
}

namespace {
class Finalizer {
public:
  explicit Finalizer(ModuleOp module) : symbols(module) {}

  void lower(StringOp op) {
    CodeBuilder b(op);
    LLVM::GlobalOp &global = strings[op.getValueAttr()];
    if (!global) {
      std::string text = op.getValue().str() + '\0';
      OpBuilder detached(op.getContext());
      global = LLVM::GlobalOp::create(
          detached, op.getLoc(),
          LLVM::LLVMArrayType::get(b.getI8Type(), text.size()),
          /*isConstant=*/true, LLVM::Linkage::Private,
          "heddle.string." + std::to_string(strings.size()),
          b.getStringAttr(text));
      symbols.insert(global);
    }
    replaceOp(op, {b.make<LLVM::AddressOfOp>(global)});
  }

  void lower(ExternCallOp op) {
    CodeBuilder b(op);
    SmallVector<Type> parameters(op.getArguments().getTypes());
    parameters.truncate(op.getFixed().value_or(parameters.size()));
    auto type = LLVM::LLVMFunctionType::get(
        op.getResult() ? op.getResult().getType()
                       : LLVM::LLVMVoidType::get(b.getContext()),
        parameters, op.getFixed().has_value());
    if (!symbols.lookup(op.getCallee())) {
      OpBuilder detached(op.getContext());
      symbols.insert(LLVM::LLVMFuncOp::create(detached, op.getLoc(),
                                              op.getCallee(), type));
    }
    // By address, since the program may declare the function in its own way.
    Values operands = {
        b.make<LLVM::AddressOfOp>(b.pointerType(), op.getCallee())};
    llvm::append_range(operands, op.getArguments());
    auto call = b.make<LLVM::CallOp>(type, operands);
    call.setNoUnwind(true);
    if (op.getPure()) {
      call.setWillReturn(true);
      call.setMemoryEffectsAttr(LLVM::MemoryEffectsAttr::get(
          b.getContext(), SmallVector<LLVM::ModRefInfo>(
                              kNumMemoryKinds, LLVM::ModRefInfo::NoModRef)));
    }
    replaceOp(op, call.getResults());
  }

private:
  static constexpr unsigned kNumMemoryKinds = 6;
  SymbolTable symbols;
  DenseMap<StringAttr, LLVM::GlobalOp> strings;
};

struct FinalizeLLVMPass : heddle::impl::FinalizeLLVMBase<FinalizeLLVMPass> {
  void runOnOperation() override {
    ModuleOp module = getOperation();
    Finalizer finalizer(module);
    for (Operation *op : collect<Operation *>(module))
      TypeSwitch<Operation *>(op)
          .Case<StringOp, ExternCallOp>(
              [&](auto typed) { finalizer.lower(typed); })
          // Upstream's lowering of vector.deinterleave leaves an index in one.
          .Case([](LLVM::PoisonOp o) {
            o.getRes().setType(getLLVMType(o.getType()));
          })
          .Case([](LLVM::GlobalOp o) { packSplat(o); })
          .Case([](LLVM::LoadOp o) { relaxAlignment(o, o.getType()); })
          .Case([](LLVM::StoreOp o) {
            relaxAlignment(o, o.getValue().getType());
          });

    auto isLeft = [&](Operation *op) {
      return op != module && !isa<LLVM::LLVMDialect>(op->getDialect()) &&
             !isNvvmOp(op) && !isRocdlOp(op);
    };
    // A cast is usually left because of another op, which says more.
    Operation *left = findOp(module, [&](Operation *op) {
      return isLeft(op) && !isa<UnrealizedConversionCastOp>(op);
    });
    if (!left)
      left = findOp(module, isLeft);
    if (left) {
      left->emitError() << "Heddle cannot run '" << left->getName()
                        << "' in this form";
      signalPassFailure();
    }
  }
};
} // namespace
