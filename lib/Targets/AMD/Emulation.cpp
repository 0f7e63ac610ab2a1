// Replaces ROCDL ops and library calls with what AMD's manuals say that they
// do.

#include "heddle/Runtime/GcnAbi.h"
#include "heddle/Targets/AMD/Passes.h"

namespace heddle {
#define GEN_PASS_DEF_EMULATEROCDL
#include "heddle/Targets/AMD/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

using Results = std::optional<Values>;

namespace {
struct Emulator : CodeBuilder {
  Emulator(Operation *op, int64_t number) : CodeBuilder(op), number(number) {}

  /// Sites follow the order of the code.
  Value site() { return i32(number); }
  Values meet(abi::Scope scope) {
    call("heddleSync", {site(), i32(scope)});
    return {};
  }
  Value array(ValueRange values) {
    return spill(aggregate(
        LLVM::LLVMArrayType::get(values.front().getType(), values.size()),
        values));
  }

  int64_t number;
};
} // namespace

/// The hidden arguments of a version 5 code object, as far as they are known.
static Value buildImplicitArguments(Emulator &b, Type pointer) {
  Value all = b.stackSlot(b.getI64Type(), 32);
  auto put = [&](int64_t offset, unsigned bits, ValueRange values) {
    for (Value value : values) {
      b.store(b.castInteger(value, b.getIntegerType(bits)),
              b.advance(all, b.getI8Type(), offset));
      offset += bits / 8;
    }
  };
  put(0, 32, b.xyz<gpu::GridDimOp>());
  put(12, 16, b.xyz<gpu::BlockDimOp>());
  put(120, 32, Values{b.make<memref::DimOp>(b.dynamicSharedMemory(), 0)});
  return b.make<LLVM::AddrSpaceCastOp>(pointer, all);
}

static Results runIntrinsic(Emulator &b, LLVM::CallIntrinsicOp op) {
  StringRef name = op.getIntrin();
  if (name == "llvm.amdgcn.wave.barrier")
    return b.meet(abi::SubgroupScope);
  // Here a thread's own memory is like any other.
  if (name == "llvm.amdgcn.is.private")
    return Values{b.boolean(false)};
  if (name == "llvm.amdgcn.implicitarg.ptr")
    return Values{buildImplicitArguments(b, op.getType(0))};
  return std::nullopt;
}

static Results runCall(Emulator &b, LLVM::CallOp op) {
  StringRef name = getIndirectCallee(op);
  Values arguments = op.getArgOperands();
  auto append = [&](Value format, Value count, Value words) {
    b.call("heddleGcnAppend", {b.site(), arguments.front(), format, count,
                               words, arguments.back()});
    return Values{arguments.front()};
  };
  if (name.consume_front("__ocml_"))
    return Values{emulateMathCall(b, name.rsplit('_').first, arguments)};
  if (name == "__ockl_printf_begin")
    return Values{b.call("heddleGcnBeginPrint", {}, b.getI64Type())};
  if (name == "__ockl_printf_append_string_n")
    return append(arguments[1], b.i32(0), b.zero(b.pointerType()));
  if (name == "__ockl_printf_append_args")
    return append(b.zero(b.pointerType()), arguments[1],
                  b.array(ArrayRef(arguments).slice(2, 7)));
  b.call("heddleEnterCall", b.site());
  b.setInsertionPointAfter(op);
  b.call("heddleLeaveCall", {});
  return std::nullopt;
}

/// A lane's elements of an operand, as doubles. Words of a factor hold bytes.
static Values readElements(Emulator &b, Value operand, bool isFactor,
                           bool isSigned) {
  if (isFactor && getElementTypeOrSelf(operand).isInteger())
    operand = b.make<LLVM::BitcastOp>(
        VectorType::get(getByteSize(operand.getType()), b.getI8Type()),
        operand);
  Values elements =
      isa<VectorType>(operand.getType())
          ? Values(b.make<vector::ToElementsOp>(operand).getResults())
          : Values{operand};
  return llvm::map_to_vector(elements, [&](Value element) -> Value {
    if (!element.getType().isInteger())
      return b.castFloat(element, b.getF64Type());
    return b.make<arith::SIToFPOp>(
        b.getF64Type(), b.castInteger(element, b.getI64Type(), isSigned));
  });
}

static Values multiply(Emulator &b, Operation *op) {
  auto bytes = dyn_cast<ROCDL::wmma_i32_16x16x16_iu8>(op);
  auto type = cast<VectorType>(op->getResult(0).getType());
  Type element = type.getElementType();
  gcn::Product product = op->getName().getStringRef().contains("wmma")
                             ? gcn::Wmma
                         : element.isF64() ? gcn::MfmaF64
                                           : gcn::Mfma;
  Values lhs = readElements(b, op->getOperand(0), /*isFactor=*/true,
                            !bytes || bytes.getSignA());
  Values rhs = readElements(b, op->getOperand(1), /*isFactor=*/true,
                            !bytes || bytes.getSignB());
  Value sums = b.array(readElements(b, op->getOperand(2), /*isFactor=*/false,
                                    /*isSigned=*/true));
  b.call("heddleGcnMultiply",
         {b.where(), b.site(), b.i32(product), b.i32(std::ssize(lhs)),
          b.i32(element.isF32()), b.array(lhs), b.array(rhs), sums});
  Values results =
      llvm::map_to_vector(llvm::seq(type.getNumElements()), [&](int64_t i) {
        Value sum = b.load(b.getF64Type(), b.advance(sums, b.getF64Type(), i));
        return element.isInteger()
                   ? b.castInteger(b.make<arith::FPToSIOp>(b.getI64Type(), sum),
                                   element)
                   : b.castFloat(sum, element);
      });
  return {b.make<vector::FromElementsOp>(type, results)};
}

static Results readId(Emulator &b, Operation *op) {
  auto [which, axis] = op->getName().getStringRef().rsplit('.');
  std::optional<gpu::Dimension> dim = gpu::symbolizeDimension(axis);
  if (!dim || (which != "rocdl.workitem.id" && which != "rocdl.workgroup.id"))
    return std::nullopt;
  return Values{b.castInteger(which.contains("item")
                                  ? Value(b.make<gpu::ThreadIdOp>(*dim))
                                  : b.make<gpu::BlockIdOp>(*dim),
                              b.getI32Type())};
}

/// Nothing if the op stays.
static Results emulate(Emulator &b, Operation *op) {
  using namespace ROCDL;
  auto run = [&](StringRef callee, ValueRange arguments) {
    b.call(callee, arguments);
    return Values();
  };
  return TypeSwitch<Operation *, Results>(op)
      .Case([&](SBarrierOp) { return b.meet(abi::BarrierScope); })
      .Case([&](SSleepOp) { return run("heddleSpin", {}); })
      .Case([&](LLVM::Trap) { return run("heddleGcnTrap", b.where()); })
      .Case([&](DsBpermuteOp o) {
        return Values{b.call("heddleGcnPermute",
                             concat({b.site(), o->getOperands()}),
                             o.getType())};
      })
      .Case([&](BallotOp o) {
        Value vote =
            b.castInteger(o.getPred(), b.getI32Type(), /*isSigned=*/false);
        return Values{b.castInteger(
            b.call("heddleGcnBallot", {b.site(), vote}, b.getI64Type()),
            o.getType())};
      })
      .Case<mfma_f32_16x16x16f16, mfma_f32_16x16x4f32, mfma_f64_16x16x4f64,
            mfma_i32_16x16x16i8, mfma_i32_16x16x32_i8, wmma_f32_16x16x16_f16,
            wmma_i32_16x16x16_iu8>([&](auto) { return multiply(b, op); })
      .Case([&](LLVM::CallIntrinsicOp o) { return runIntrinsic(b, o); })
      .Case([&](LLVM::CallOp o) { return runCall(b, o); })
      .Default([&](Operation *) { return readId(b, op); });
}

static bool mayMeet(Operation *op) {
  return isa<LLVM::CallOp, LLVM::CallIntrinsicOp>(op) ||
         (isRocdlOp(op) && !isa<ROCDL::SSleepOp>(op) &&
          !op->getName().getStringRef().contains(".id."));
}

/// Where a jump to `block` leads, past those that only jump on.
static Block *skipJumps(Block *block) {
  DenseSet<Block *> seen;
  while (isa<LLVM::BrOp>(block->front()) && seen.insert(block).second)
    block = block->getSuccessor(0);
  return block;
}

/// A wave goes round a loop as one, so a lane that has skipped a site must not
/// meet others in the next round. Lanes may go back by several edges, so all of
/// a loop's have the site of its last.
static void meetOnBackEdges(ArrayRef<Operation *> ops) {
  // The number of each block's first op, and of the last op where lanes meet.
  DenseMap<Block *, size_t> starts, lastEdges;
  std::optional<size_t> lastMeeting;
  SmallVector<std::pair<BlockOperand *, Block *>> edges;
  for (auto [site, op] : llvm::enumerate(ops)) {
    starts.try_emplace(op->getBlock(), site);
    for (BlockOperand &edge : op->getBlockOperands()) {
      if (starts.contains(edge.get()) && starts[edge.get()] <= lastMeeting) {
        edges.emplace_back(&edge, skipJumps(edge.get()));
        lastEdges[edges.back().second] = site;
      }
    }
    if (mayMeet(op))
      lastMeeting = site;
  }
  for (auto [edge, header] : edges) {
    Block *target = edge->get();
    CodeBuilder b(edge->getOwner());
    Block *detour = b.createBlock(
        target, target->getArgumentTypes(),
        SmallVector<Location>(target->getNumArguments(), b.getLoc()));
    edge->set(detour);
    Emulator(b.make<LLVM::BrOp>(detour->getArguments(), target),
             static_cast<int64_t>(lastEdges[header]))
        .meet(abi::SubgroupScope);
  }
}

static LogicalResult emulateInstructions(gpu::GPUModuleOp device) {
  SmallVector<Operation *> ops = collect<Operation *>(device);
  meetOnBackEdges(ops);
  for (auto [site, op] : llvm::enumerate(ops)) {
    Emulator b(op, static_cast<int64_t>(site));
    if (Results results = emulate(b, op))
      replaceOp(op, *results);
    else if (isRocdlOp(op))
      return op->emitError()
             << "Heddle cannot emulate '" << op->getName() << "'";
  }
  return success();
}

namespace {
struct EmulateRocdlPass : heddle::impl::EmulateRocdlBase<EmulateRocdlPass> {
  void runOnOperation() override {
    if (failed(emulateDeviceModule(
            getOperation(), ROCDL::ROCDLDialect::getKernelFuncAttrName(),
            ROCDL::ROCDLDialect::getReqdWorkGroupSizeAttrName(),
            emulateInstructions)))
      signalPassFailure();
  }
};
} // namespace
