// Tells the checker where buffers begin and end, and what is done to whole
// ones.

#include "Instrument.h"

#include "mlir/Dialect/Async/IR/Async.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace heddle;

namespace {
class BufferInstrumenter {
public:
  BufferInstrumenter(FunctionOpInterface function, SiteTable &sites,
                     SymbolTableCollection &symbols)
      : function(function), sites(sites), symbols(symbols),
        onDevice(function->getParentOfType<gpu::GPUModuleOp>()) {}

  /// `ops` are the program's own.
  void run(ArrayRef<Operation *> ops) {
    for (Operation *op : ops)
      visit(op);
    if (auto kernel = dyn_cast<gpu::GPUFuncOp>(*function))
      declareAttributions(kernel);
    else if (!onDevice && function.isPublic())
      declareArguments();
  }

private:
  void visit(Operation *op) {
    EventBuilder b(op, sites);
    TypeSwitch<Operation *>(op)
        .Case<memref::AllocOp, memref::AllocaOp>(
            [&](auto o) { allocate(b, o); })
        .Case<memref::DeallocOp, memref::GetGlobalOp, func::CallOp>(
            [&](auto o) { instrument(b, o); })
        .Case([&](memref::CopyOp o) {
          b.call("heddleCheckCopy", {b.site("copy"), b.view(o.getTarget()),
                                     b.view(o.getSource())});
          o.erase();
        })
        .Case([&](gpu::HostRegisterOp o) {
          registerView(b, b.view(o.getValue()), false);
        })
        .Case([&](gpu::HostUnregisterOp o) {
          registerView(b, b.view(o.getValue()), true);
        })
        .Case([&](gpu::DynamicSharedMemoryOp o) {
          b.setInsertionPointAfter(o);
          declare(b, o, abi::InWorkgroup);
        })
        .Case<memref::ExtractAlignedPointerAsIndexOp,
              UnrealizedConversionCastOp>([&](auto) { escape(b, op); })
        .Default([&](auto) {
          if (op->getName().getDialectNamespace() == "mpi")
            escape(b, op);
        });
  }

  /// Where a layout leaves gaps, the buffer is counted as one row.
  static Value getShape(EventBuilder &b, Value data, MemRefType type,
                        ValueRange sizes) {
    Type element = type.getElementType();
    if (std::optional<int64_t> bytes = getStaticBytes(type);
        bytes && !type.getLayout().isIdentity())
      return b.shape(data, element, b.index(*bytes / getByteSize(element)));
    return b.shape(data, element, sizes);
  }

  static void declare(EventBuilder &b, Value buffer, int64_t flags) {
    auto type = cast<MemRefType>(buffer.getType());
    if (flags & (abi::InWorkgroup | abi::Private))
      flags |= abi::OnDevice;
    Values sizes =
        llvm::map_to_vector(llvm::seq(type.getRank()), [&](int64_t dim) {
          return b.createOrFold<memref::DimOp>(buffer, dim);
        });
    b.call("heddleCheckDeclare",
           {b.site(llvm::to_string(type), flags),
            getShape(b, b.make<BasePointerOp>(buffer), type, sizes)});
  }

  void declareAttributions(gpu::GPUFuncOp kernel) {
    EventBuilder b(&kernel.front().front(), sites);
    for (auto [buffers, flags] :
         {std::pair(kernel.getWorkgroupAttributions(), abi::InWorkgroup),
          std::pair(kernel.getPrivateAttributions(), abi::Private)}) {
      for (BlockArgument buffer : buffers) {
        b.setLoc(isa<UnknownLoc>(buffer.getLoc()) ? kernel.getLoc()
                                                  : buffer.getLoc());
        declare(b, buffer, flags);
      }
    }
  }

  /// What the caller passes in has values, and kernels can reach it.
  void declareArguments() {
    EventBuilder b(&function.front().front(), sites);
    for (BlockArgument buffer : function.getArguments()) {
      b.setLoc(buffer.getLoc());
      if (isa<MemRefType>(buffer.getType()))
        declare(b, buffer, abi::OnHost | abi::OnDevice | abi::Initialized);
    }
  }

  template <typename OpT>
  void allocate(EventBuilder &b, OpT op) {
    MemRefType type = op.getType();
    bool isOnStack = isa<memref::AllocaOp>(*op);
    if (onDevice && (isOnStack || isWorkgroupMemory(type))) {
      b.setInsertionPointAfter(op);
      if (!op->hasAttr(kOperandAttr))
        declare(b, op,
                isWorkgroupMemory(type) ? abi::InWorkgroup : abi::Private);
      return;
    }
    // No lowering takes it, so it is left to be refused.
    if (!type.getLayout().isIdentity() && !getStaticBytes(type))
      return;
    Value null = b.zero(b.pointerType());
    Value pointer = b.call(
        "heddleCheckAllocate",
        {b.site(llvm::to_string(type), onDevice ? abi::OnDevice : abi::OnHost),
         getShape(b, null, type, b.sizes(type, op.getDynamicSizes())),
         b.i64(op.getAlignment().value_or(0)), isOnStack ? getScope(op) : null},
        b.pointerType());
    replaceOp(op, b.memrefAt(pointer, type, op.getDynamicSizes()));
  }

  /// The list of stack buffers that end with the scope around `op`.
  Value getScope(Operation *op) {
    Operation *scope =
        op->getParentWithTrait<OpTrait::AutomaticAllocationScope>();
    Value &list = scopes[scope];
    if (list)
      return list;
    CodeBuilder entry(function.getLoc(), &function.front());
    list = entry.spill(entry.zero(entry.pointerType()));

    // A coroutine returns whenever it suspends.
    SmallVector<Operation *> ends;
    if (scope == function)
      llvm::append_range(ends, collect<async::CoroFreeOp>(scope));
    if (ends.empty())
      for (Region &region : scope->getRegions())
        for (Block &block : region)
          if (block.hasNoSuccessors())
            ends.push_back(block.getTerminator());
    for (Operation *end : ends) {
      EventBuilder b(end, sites);
      b.call("heddleCheckCloseScope",
             {b.site("end of scope", abi::Writes | abi::Frees), list});
    }
    return list;
  }

  void instrument(EventBuilder &b, memref::DeallocOp op) {
    auto type = dyn_cast<MemRefType>(op.getMemref().getType());
    if (onDevice && type && isWorkgroupMemory(type))
      return;
    Value isDone = b.call(
        "heddleCheckDeallocate",
        {b.site("free", abi::Writes | abi::Frees), b.base(op.getMemref())},
        b.getI32Type());
    b.ifThen(b.compare(Predicate::eq, isDone, 0), [&] { b.clone(*op); });
    op.erase();
  }

  void instrument(EventBuilder &b, memref::GetGlobalOp op) {
    auto global =
        symbols.lookupNearestSymbolFrom<memref::GlobalOp>(op, op.getNameAttr());
    MemRefType type = op.getType();
    b.setInsertionPointAfter(op);
    b.setLoc(global.getLoc());
    if (!onDevice || !isWorkgroupMemory(type)) {
      int64_t flags = onDevice ? abi::OnDevice : abi::OnHost;
      return declare(
          b, op, global.isUninitialized() ? flags : flags | abi::Initialized);
    }
    declare(b, type.getNumElements() > 0 ? Value(op) : b.dynamicSharedMemory(),
            abi::InWorkgroup);
  }

  static void registerView(EventBuilder &b, Value view, bool isUndone) {
    b.call("heddleCheckRegister",
           {isUndone ? b.site("unregistration", abi::Writes | abi::Frees)
                     : b.site("registration"),
            view});
  }

  static void escape(EventBuilder &b, Operation *op) {
    for (Value operand : op->getOperands())
      if (isa<BaseMemRefType>(operand.getType()))
        b.call("heddleCheckEscape", b.base(operand));
  }

  /// What the supplied functions do is known by their names.
  void instrument(EventBuilder &b, func::CallOp op) {
    auto callee =
        symbols.lookupNearestSymbolFrom<func::FuncOp>(op, op.getCalleeAttr());
    if (!callee || !callee.isExternal() || op.getNumOperands() == 0)
      return;
    StringRef name = op.getCallee();
    name.consume_front("_mlir_ciface_");
    Value first = op.getOperand(0);
    bool isView = isa<BaseMemRefType>(first.getType());
    bool fills = name.starts_with("fillResource");
    if (name.contains("MemHostRegister") ||
        name.contains("MemHostUnregister")) {
      if (isView)
        registerView(b, b.view(first), name.contains("Unregister"));
    } else if (isView && (fills || name.starts_with("printMemref") ||
                          name.starts_with("print_memref") ||
                          name.starts_with("verifyMemRef"))) {
      Value site =
          b.site(fills ? "fill" : "read", fills ? abi::Writes : int64_t{0});
      for (Value operand : op.getOperands())
        if (isa<BaseMemRefType>(operand.getType()))
          b.call("heddleCheckView", {site, b.view(operand)});
    } else if (!name.starts_with("mgpuMemGetDeviceMemRef")) {
      escape(b, op);
    }
  }

  FunctionOpInterface function;
  SiteTable &sites;
  SymbolTableCollection &symbols;
  bool onDevice;
  DenseMap<Operation *, Value> scopes;
};
} // namespace

void heddle::instrumentBuffers(FunctionOpInterface function,
                               ArrayRef<Operation *> ops, SiteTable &sites,
                               SymbolTableCollection &symbols) {
  BufferInstrumenter(function, sites, symbols).run(ops);
}
