// Makes kernels host functions that the runtime can call.

#include "heddle/Runtime/Abi.h"
#include "heddle/Support/KernelAbi.h"
#include "heddle/Targets/CPU/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_EMITENTRIES
#include "heddle/Targets/CPU/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

using abi::Context;

namespace {
/// What the runtime must provide for some code to run.
struct Needs {
  int64_t flags = 0;
  int64_t scratchBytes = 0;
  int64_t privateBytes = 0;

  void add(Operation *function) {
    function->walk([&](Operation *op) {
      if (auto call = dyn_cast<ExternCallOp>(op)) {
        flags |= StringSwitch<int64_t>(call.getCallee())
                     .Case("heddleSpin", abi::Yields | abi::Spins)
                     .Cases({"heddleSync", "heddleExchange", "heddleReduce"},
                            abi::Yields)
                     .Default(isEmulatedOp(op) ? abi::Yields : int64_t{0});
      } else if (auto shared = dyn_cast<WorkgroupMemoryOp>(op)) {
        scratchBytes = std::max<int64_t>(
            scratchBytes,
            shared.getOffset() + getStaticBytes(shared.getType()).value_or(0));
      } else if (auto alloca = dyn_cast<memref::AllocaOp>(op)) {
        privateBytes += getStaticBytes(alloca.getType()).value_or(0);
      } else if (auto alloca = dyn_cast<LLVM::AllocaOp>(op)) {
        privateBytes += getConstantIntValue(alloca.getArraySize()).value_or(0) *
                        getByteSize(alloca.getElemType());
      }
    });
  }
};

/// Replaces the ops that depend on the launch with reads of an abi::Context.
class ContextLowering {
public:
  /// `b` stands where it dominates the ops to be lowered.
  ContextLowering(CodeBuilder &b, Value context) : b(b), context(context) {}

  Value read(Type type, size_t offset) {
    return b.load(
        type, b.advance(context, b.getI8Type(), static_cast<int64_t>(offset)));
  }
  Value readIndex(size_t offset) { return read(b.getIndexType(), offset); }

  static bool needsContext(Operation *op) {
    return isa<gpu::ThreadIdOp, gpu::BlockIdOp, gpu::BlockDimOp, gpu::GridDimOp,
               gpu::ClusterDimBlocksOp, gpu::DynamicSharedMemoryOp,
               WorkgroupMemoryOp>(op);
  }

  void lower(Operation *op) { replaceOp(op, getReplacement(op)); }

  /// Small buffers go on the stack, where LLVM knows that nothing aliases them.
  void lower(BlockBufferOp op, Needs &needs) {
    int64_t bytes = llvm::alignTo(
        op.getBytes() + 2 * BlockBufferOp::kSlackBytes, abi::kBufferAlignment);
    Value buffer;
    if (stackBytes + bytes <= abi::kMaxStackBufferBytes) {
      stackBytes += bytes;
      buffer = b.stackSlot(b.getI8Type(), bytes);
      buffer.getDefiningOp<LLVM::AllocaOp>().setAlignment(
          BlockBufferOp::kAlignment);
    } else {
      buffer = scratch(needs.scratchBytes);
      needs.scratchBytes += bytes;
    }
    replaceOp(op, b.advance(buffer, b.getI8Type(), BlockBufferOp::kSlackBytes));
  }

private:
  Value scratch(int64_t offset) {
    return b.advance(read(b.pointerType(), offsetof(Context, scratch)),
                     b.getI8Type(), offset);
  }

  Value getReplacement(Operation *op) {
    auto field = [&](size_t offset) {
      return [=, this](auto id) {
        return readIndex(offset + sizeof(int64_t) *
                                      std::to_underlying(id.getDimension()));
      };
    };
    return TypeSwitch<Operation *, Value>(op)
        .Case<gpu::ThreadIdOp>(field(offsetof(Context, threadId)))
        .Case<gpu::BlockIdOp>(field(offsetof(Context, blockId)))
        .Case<gpu::BlockDimOp>(field(offsetof(Context, shape.block)))
        .Case<gpu::GridDimOp>(field(offsetof(Context, shape.grid)))
        .Case<gpu::ClusterDimBlocksOp>(field(offsetof(Context, shape.cluster)))
        .Case([&](WorkgroupMemoryOp shared) {
          return b.memrefAt(scratch(static_cast<int64_t>(shared.getOffset())),
                            shared.getType());
        })
        .Case([&](gpu::DynamicSharedMemoryOp shared) {
          return b.memrefAt(
              read(b.pointerType(), offsetof(Context, dynamicShared)),
              shared.getType(),
              readIndex(offsetof(Context, shape.dynamicSharedBytes)));
        });
  }

  CodeBuilder &b;
  Value context;
  int64_t stackBytes = 0;
};
} // namespace

static void lowerContextOps(Operation *function, ContextLowering &lowering) {
  for (Operation *op : collect<Operation *>(function))
    if (ContextLowering::needsContext(op))
      lowering.lower(op);
}

static Values loadArguments(CodeBuilder &b, Value pointer, TypeRange types) {
  Value fields = b.load(getArgumentsType(b.getContext(), types), pointer);
  Values arguments;
  for (auto [position, type] : llvm::enumerate(types))
    arguments.push_back(
        b.bridge(b.make<LLVM::ExtractValueOp>(fields, position), type));
  return arguments;
}

/// Wraps the body of a vector kernel in the loop over its run of blocks.
static void buildBlockLoop(CodeBuilder &b, ContextLowering &context,
                           gpu::GPUFuncOp kernel, ValueRange arguments) {
  Value first = context.readIndex(offsetof(Context, blockId));
  Value end = context.readIndex(offsetof(Context, blockEndX));
  int64_t row = BlockSize::of(kernel).fusedRow;
  int64_t step = row ? abi::kMaxBlockThreads / row : 1;
  b.forEach(first, end, step, [&](Value block) {
    Value fusedRow =
        row ? b.mul(b.make<arith::MinSIOp>(b.sub(end, block), b.index(step)),
                    row)
            : Value();
    b.inlineCopy(kernel.getBody(), arguments);
    auto replaceX = [&]<typename OpT>(Value value) {
      for (auto op : collect<OpT>(b.getBlock()->getParentOp()))
        if (value && op.getDimension() == gpu::Dimension::x)
          replaceOp(op, value);
    };
    replaceX.operator()<gpu::BlockIdOp>(block);
    replaceX.operator()<gpu::BlockDimOp>(fusedRow);
  });
  b.make<func::ReturnOp>();
  // In the loop, each block would take more of the stack.
  for (auto slot : collect<LLVM::AllocaOp>(b.getFunction()))
    replaceOp(slot, b.stackSlot(
                        slot.getElemType(),
                        getConstantIntValue(slot.getArraySize()).value_or(0)));
}

static void moveThreadBody(CodeBuilder &b, gpu::GPUFuncOp kernel,
                           ValueRange arguments) {
  b.make<cf::BranchOp>(&kernel.front(), arguments);
  for (auto op : collect<gpu::ReturnOp>(kernel)) {
    CodeBuilder(op).make<func::ReturnOp>();
    op.erase();
  }
  Region &body = *b.getBlock()->getParent();
  body.getBlocks().splice(body.end(), kernel.getBody().getBlocks());
}

static func::FuncOp buildEntry(gpu::GPUFuncOp kernel, Needs &needs) {
  CodeBuilder b(kernel);
  auto entry = b.make<func::FuncOp>(
      kernel.getName(),
      b.getFunctionType({b.pointerType(), b.pointerType()}, {}));
  entry.setPrivate();
  entry->setAttr(kNameAttr, b.getStringAttr(getKernelName(kernel)));
  b.setInsertionPointToStart(entry.addEntryBlock());
  ContextLowering context(b, entry.getArgument(1));
  Values arguments =
      loadArguments(b, entry.getArgument(0), kernel.getArgumentTypes());
  Operation *prologue = &b.getBlock()->back();
  if (kernel->hasAttr(kVectorAttr))
    buildBlockLoop(b, context, kernel, arguments);
  else
    moveThreadBody(b, kernel, arguments);

  b.setInsertionPointAfter(prologue);
  for (auto op : collect<BlockBufferOp>(entry))
    context.lower(op, needs);
  lowerContextOps(entry, context);
  return entry;
}

/// Gives the descriptor that host lowering declared its abi::Kernel.
static void defineDescriptor(LLVM::GlobalOp global, gpu::GPUFuncOp kernel,
                             func::FuncOp entry, const Needs &needs,
                             int64_t subgroupSize) {
  defineStruct(global, kernel.getLoc(), [&](CodeBuilder &b) {
    Value none = b.zero(b.pointerType());
    return Values{b.functionPointer(entry),
                  b.string(getKernelName(kernel)),
                  b.where(),
                  b.i64(needs.flags),
                  b.i64(needs.scratchBytes),
                  b.i64(needs.privateBytes),
                  b.i64(0),
                  none,
                  none,
                  b.i64(subgroupSize)};
  });
}

static bool isShared(SymbolOpInterface symbol) {
  return isExternal(symbol) || symbol->hasAttr(kHostGlobalAttr);
}

/// Gives the module's own symbols names that are unique in the host module.
static void qualifySymbols(gpu::GPUModuleOp device) {
  SymbolTableCollection tables;
  SymbolUserMap users(tables, device);
  for (auto symbol : device.getOps<SymbolOpInterface>()) {
    if (isShared(symbol))
      continue;
    auto name = StringAttr::get(device.getContext(),
                                device.getName() + "::" + symbol.getName());
    users.replaceAllUsesWith(symbol, name);
    symbol.setName(name);
  }
}

static void dissolve(gpu::GPUModuleOp device, SymbolTable &host,
                     int64_t subgroupSize) {
  SmallVector<std::pair<gpu::GPUFuncOp, LLVM::GlobalOp>> kernels;
  for (auto kernel : device.getOps<gpu::GPUFuncOp>())
    kernels.emplace_back(kernel, host.lookup<LLVM::GlobalOp>(getDescriptorName(
                                     device.getName(), kernel.getName())));
  qualifySymbols(device);

  // The functions that remain are recursive, so any kernel may reach any.
  Needs ofCallees;
  for (auto function : device.getOps<FunctionOpInterface>()) {
    if (isa<gpu::GPUFuncOp>(function))
      continue;
    ofCallees.add(function);
    if (!findOp(function, ContextLowering::needsContext))
      continue;
    CodeBuilder b(function.getLoc(), &function.front());
    ContextLowering context(b, b.call("heddleContext", {}, b.pointerType()));
    // The first op may be one of those to be replaced.
    b.setInsertionPoint(b.index(0).getDefiningOp());
    lowerContextOps(function, context);
  }

  for (auto [kernel, descriptor] : kernels) {
    Needs needs;
    if (!kernel->hasAttr(kVectorAttr)) {
      needs = ofCallees;
      needs.flags |= abi::PerThread;
    }
    if (BlockSize::of(kernel).fusedRow)
      needs.flags |= abi::FusesBlocks;
    needs.add(kernel);
    if (descriptor) {
      func::FuncOp entry = buildEntry(kernel, needs);
      defineDescriptor(descriptor, kernel, entry, needs, subgroupSize);
    }
    kernel.erase();
  }

  for (auto symbol : llvm::to_vector(device.getOps<SymbolOpInterface>())) {
    if (isShared(symbol) && host.lookup(symbol.getName()))
      continue;
    symbol->remove();
    host.insert(symbol);
  }
  host.erase(device);
}

namespace {
struct EmitEntriesPass : heddle::impl::EmitEntriesBase<EmitEntriesPass> {
  using Base::Base;

  void runOnOperation() override {
    SymbolTable host(getOperation());
    for (auto device : collect<gpu::GPUModuleOp>(getOperation()))
      dissolve(device, host, subgroupSize);
  }
};
} // namespace
