// Turns kernels into the entry points of SPIR-V modules.

#include "SpirvBuilder.h"
#include "heddle/Runtime/VulkanAbi.h"
#include "heddle/Targets/GPU/CodeGen.h"

#include "mlir/Conversion/ArithToSPIRV/ArithToSPIRV.h"
#include "mlir/Conversion/MathToSPIRV/MathToSPIRV.h"
#include "mlir/Dialect/SPIRV/Transforms/SPIRVConversion.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Target/SPIRV/SPIRVBinaryUtils.h"
#include "mlir/Target/SPIRV/Serialization.h"

namespace heddle {
#define GEN_PASS_DEF_EMITSPIRV
#include "heddle/Targets/Vulkan/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

/// Null if SPIR-V has none. A bf16 is only moved by now.
static Type convertType(Type type) {
  Builder b(type.getContext());
  if (auto matrix = dyn_cast<gpu::MMAMatrixType>(type)) {
    using enum spirv::CooperativeMatrixUseKHR;
    return spirv::CooperativeMatrixType::get(
        matrix.getElementType(), matrix.getShape()[0], matrix.getShape()[1],
        spirv::Scope::Subgroup,
        StringSwitch<spirv::CooperativeMatrixUseKHR>(matrix.getOperand())
            .Case("AOp", MatrixA)
            .Case("BOp", MatrixB)
            .Default(MatrixAcc));
  }
  if (type.isIndex() || type.isBF16())
    return b.getIntegerType(type.isIndex() ? 64 : 16);
  if (type.isInteger() && !type.isInteger(1))
    type = getStorageType(type);
  if (type.isIntOrFloat())
    return isa<spirv::ScalarType>(type) ? type : nullptr;
  return isa<LLVM::LLVMPointerType, LLVM::LLVMStructType>(type) ? type
                                                                : nullptr;
}

/// `op` has SPIR-V's types by now, and had `from` and `to`. An integer of an
/// odd width has zeros above it.
static Value convertCast(CodeBuilder &b, Operation *op, Type from, Type to) {
  Value value = op->getOperand(0);
  Type type = op->getResult(0).getType();
  auto getSpare = [](Type own, Type holder) {
    return own.isIndex()
               ? 0
               : holder.getIntOrFloatBitWidth() - own.getIntOrFloatBitWidth();
  };
  bool isSigned = isa<arith::ExtSIOp, arith::IndexCastOp>(op);
  if (unsigned spare = getSpare(from, value.getType()); spare && isSigned) {
    Value shift = b.integer(value.getType(), spare);
    value = b.make<arith::ShRSIOp>(b.make<arith::ShLIOp>(value, shift), shift);
  }
  value = b.castInteger(value, type, isSigned);
  return getSpare(to, type)
             ? b.bitAnd(value, static_cast<int64_t>(
                                   llvm::maxUIntN(to.getIntOrFloatBitWidth())))
             : value;
}

static LogicalResult convertTypes(gpu::GPUFuncOp kernel) {
  SmallVector<std::tuple<Operation *, Type, Type>> casts;
  kernel.walk([&](Operation *op) {
    if (isa<arith::ExtSIOp, arith::ExtUIOp, arith::TruncIOp, arith::IndexCastOp,
            arith::IndexCastUIOp>(op))
      casts.emplace_back(op, op->getOperand(0).getType(),
                         op->getResult(0).getType());
  });
  for (Operation *op : collect<Operation *>(kernel)) {
    Values values = op->getResults();
    for (Region &region : op->getRegions())
      if (op != kernel)
        llvm::append_range(values, region.getArguments());
    for (Value value : values) {
      Type type = convertType(value.getType());
      // Constants have lost their places.
      if (!type)
        return (op->hasTrait<OpTrait::ConstantLike>() && !op->use_empty()
                    ? *op->user_begin()
                    : op)
                   ->emitError()
               << "Vulkan cannot compute with " << value.getType();
      value.setType(type);
    }
  }
  for (Operation *op : collect<Operation *>(kernel)) {
    if (auto constant = dyn_cast<arith::ConstantOp>(op);
        constant && constant.getValue().getType() != constant.getType()) {
      auto real = dyn_cast<FloatAttr>(constant.getValue());
      APInt bits = real ? real.getValue().bitcastToAPInt()
                        : cast<IntegerAttr>(constant.getValue()).getValue();
      constant.setValueAttr(IntegerAttr::get(
          constant.getType(),
          bits.zext(constant.getType().getIntOrFloatBitWidth())));
    } else if (isa<arith::BitcastOp, UnrealizedConversionCastOp>(op) &&
               llvm::equal(op->getOperandTypes(), op->getResultTypes())) {
      replaceOp(op, op->getOperands());
    }
  }
  // In order, so that no fold sees a cast that is not yet valid.
  for (auto [op, from, to] : casts) {
    CodeBuilder b(op);
    replaceOp(op, convertCast(b, op, from, to));
  }
  return success();
}

/// What upstream has no pattern for, or lets the driver fuse and reorder. Null
/// for the rest.
static Value convertOwn(CodeBuilder &b, Operation *op) {
  Type type = op->getResult(0).getType();
  auto keep = [&](StringRef name) {
    return b.makeNamed(name, op->getOperands(), type,
                       {{"no_contraction", b.getUnitAttr()}});
  };
  auto exactly = [&](StringRef name) {
    return [&, name](auto typed) {
      return bitEnumContainsAll(typed.getFastmath(),
                                arith::FastMathFlags::contract)
                 ? Value()
                 : keep(name);
    };
  };
  return TypeSwitch<Operation *, Value>(op)
      .Case<arith::AddFOp>(exactly("spirv.FAdd"))
      .Case<arith::SubFOp>(exactly("spirv.FSub"))
      .Case<arith::MulFOp>(exactly("spirv.FMul"))
      .Case<arith::DivFOp>(exactly("spirv.FDiv"))
      .Case<arith::TruncFOp, arith::ExtFOp>(
          [&](auto) { return keep("spirv.FConvert"); })
      .Case([&](ub::PoisonOp) { return b.make<spirv::UndefOp>(type); })
      .Case([&](math::Exp2Op o) {
        return b.make<spirv::GLExp2Op>(o.getOperand());
      })
      .Case([&](math::CtPopOp o) {
        return b.make<spirv::BitCountOp>(o.getOperand());
      })
      .Default(Value());
}

static LogicalResult convertArithmetic(gpu::GPUFuncOp kernel) {
  for (Operation *op : collect<Operation *>(kernel)) {
    CodeBuilder b(op);
    if (isa<LLVM::AssumeOp>(op))
      op->erase();
    else if (Value result =
                 op->getNumResults() == 1 ? convertOwn(b, op) : Value())
      replaceOp(op, result);
  }

  // What the device lacks is refused later, by name.
  using enum spirv::Capability;
  MLIRContext *context = kernel.getContext();
  auto all = spirv::VerCapExtAttr::get(
      spirv::Version::V_1_6, {Shader, Int8, Int16, Int64, Float16, Float64},
      ArrayRef<spirv::Extension>(), context);
  SPIRVTypeConverter types(
      spirv::TargetEnvAttr::get(all, spirv::getDefaultResourceLimits(context)),
      {.use64bitIndex = true});
  RewritePatternSet patterns(context);
  arith::populateArithToSPIRVPatterns(types, patterns);
  populateMathToSPIRVPatterns(types, patterns);
  ConversionTarget target(*context);
  // Upstream also has patterns that give OpenCL's instructions.
  target.addDynamicallyLegalDialect<spirv::SPIRVDialect>([](Operation *op) {
    return !op->getName().stripDialect().starts_with("CL.");
  });
  target.addLegalDialect<scf::SCFDialect>();
  return applyPartialConversion(kernel, target, std::move(patterns));
}

static void setModes(spirv::FuncOp function, int64_t threads,
                     const VulkanTraits &traits) {
  CodeBuilder b(function);
  b.setInsertionPointAfter(function);
  SetVector<Attribute> variables;
  function.walk(
      [&](spirv::AddressOfOp op) { variables.insert(op.getVariableAttr()); });
  b.make<spirv::EntryPointOp>(spirv::ExecutionModel::GLCompute, function,
                              variables.getArrayRef());
  using enum spirv::ExecutionMode;
  b.make<spirv::ExecutionModeOp>(
      function, LocalSize,
      ArrayRef<int32_t>{static_cast<int32_t>(threads), 1, 1});
  SetVector<int32_t> widths;
  function.walk([&](Operation *op) {
    for (Type type : op->getResultTypes())
      if (isa<FloatType>(type))
        widths.insert(static_cast<int32_t>(type.getIntOrFloatBitWidth()));
  });
  for (auto [mode, isThere] :
       {std::pair(SignedZeroInfNanPreserve,
                  !traits.lacks("shaderSignedZeroInfNanPreserve")),
        {DenormPreserve, traits.has("shaderDenormPreserve")},
        {RoundingModeRTE, traits.has("shaderRoundingModeRTE")}})
    for (int32_t width : isThere ? widths.getArrayRef() : ArrayRef<int32_t>())
      b.make<spirv::ExecutionModeOp>(function, mode, width);
}

/// Leaves the kernel without a body.
static LogicalResult addEntryPoint(SpirvModule &module, gpu::GPUFuncOp kernel,
                                   const VulkanTraits &traits) {
  if (failed(convertTypes(kernel)) ||
      failed(lowerPointers(kernel, module, traits)))
    return failure();
  lowerGroupOps(kernel, module);
  if (failed(convertArithmetic(kernel)))
    return failure();
  lowerControlFlow(kernel, traits);
  Operation *end = kernel.front().getTerminator();
  CodeBuilder(end).make<spirv::ReturnOp>();
  end->erase();
  if (Operation *left = findOp(kernel, [&](Operation *op) {
        return op != kernel && !isa<spirv::SPIRVDialect>(op->getDialect());
      }))
    return left->emitError()
           << "Vulkan cannot run '" << left->getName() << "' in this form";

  CodeBuilder b(kernel.getLoc(), module.get().getBody());
  b.setInsertionPointToEnd(module.get().getBody());
  auto function =
      b.make<spirv::FuncOp>(kernel.getName(), b.getFunctionType({}, {}));
  kernel.front().eraseArguments(0, kernel.getNumArguments());
  function.getBody().takeBody(kernel.getBody());
  setModes(function, BlockSize::of(kernel).threads(), traits);
  return success();
}

static FailureOr<OwningOpRef<spirv::ModuleOp>>
buildModule(Location loc, ArrayRef<gpu::GPUFuncOp> kernels,
            const VulkanTraits &traits) {
  SpirvModule module(loc);
  for (gpu::GPUFuncOp kernel : kernels)
    if (failed(addEntryPoint(module, kernel, traits)))
      return failure();
  CodeBuilder b(loc, module.get().getBody());
  if (llvm::any_of(kernels, [](Operation *kernel) {
        return !BlockSize::of(kernel).threads();
      }))
    for (int32_t id : {0, 1})
      b.make<spirv::SpecConstantOp>(id ? "block.rows" : "block.threads",
                                    b.getI32IntegerAttr(1))
          ->setAttr("spec_id",
                    b.getI32IntegerAttr(vulkan::kThreadsConstant + id));
  if (failed(declareCapabilities(module.get(), traits)) ||
      failed(verify(module.get())))
    return failure();
  return OwningOpRef(module.release());
}

/// MLIR has no OpExecutionModeId, so a LocalSize of 0 stands for one.
static void specializeSizes(MutableArrayRef<uint32_t> words) {
  SmallVector<MutableArrayRef<uint32_t>> modes;
  std::array<uint32_t, 2> constants{};
  for (words = words.drop_front(spirv::kHeaderWordCount); !words.empty();
       words = words.drop_front(words[0] >> 16)) {
    auto is = [&](spirv::Opcode opcode, auto kind) {
      return (words[0] & 0xFFFF) == std::to_underlying(opcode) &&
             words[2] == std::to_underlying(kind);
    };
    if (is(spirv::Opcode::OpExecutionMode, spirv::ExecutionMode::LocalSize) &&
        words[3] == 0)
      modes.push_back(words);
    if (is(spirv::Opcode::OpDecorate, spirv::Decoration::SpecId))
      constants[words[3] - vulkan::kThreadsConstant] = words[1];
  }
  constexpr auto kOpExecutionModeId = static_cast<spirv::Opcode>(331);
  for (MutableArrayRef<uint32_t> mode : modes)
    llvm::copy(ArrayRef{spirv::getPrefixedOpcode(6, kOpExecutionModeId),
                        mode[1],
                        std::to_underlying(spirv::ExecutionMode::LocalSizeId),
                        constants[0], constants[1], constants[1]},
               mode.begin());
}

static FailureOr<std::string> toBinary(spirv::ModuleOp module) {
  SmallVector<uint32_t> words;
  if (failed(spirv::serialize(module, words)))
    return failure();
  specializeSizes(words);
  return std::string(reinterpret_cast<const char *>(words.data()),
                     words.size_in_bytes());
}

FailureOr<std::string> heddle::serializeSpirv(ModuleOp host) {
  return toBinary(*host.getOps<spirv::ModuleOp>().begin());
}

namespace {
struct EmitSpirvPass : heddle::impl::EmitSpirvBase<EmitSpirvPass> {
  using Base::Base;

  LogicalResult exportAll(gpu::GPUModuleOp device) {
    auto kernels = collect<gpu::GPUFuncOp>(device);
    if (kernels.empty())
      return getOperation().emitError(
          "the program has no kernel, and SPIR-V needs one");
    auto module = buildModule(device.getLoc(), kernels, VulkanTraits(traits));
    if (failed(module))
      return failure();
    getOperation().getBody()->clear();
    getOperation().push_back(module->release());
    return success();
  }

  LogicalResult embedEach(gpu::GPUModuleOp device) {
    SymbolTable host(getOperation());
    for (auto kernel : device.getOps<gpu::GPUFuncOp>()) {
      if (!findDescriptor(host, kernel))
        continue;
      auto module = buildModule(kernel.getLoc(), kernel, VulkanTraits(traits));
      if (failed(module))
        return failure();
      std::optional<std::string> binary = toBinary(module->get());
      if (!binary)
        return failure();
      addVulkanNeeds(getOperation(),
                     getVulkanNeeds(kernel) + getVulkanNeeds(module->get()));
      defineImage(host, kernel.getOperation(), *binary,
                  kernel->getAttrOfType<StringAttr>(kMessagesAttr));
    }
    device.erase();
    return success();
  }

  void runOnOperation() override {
    auto device = *getOperation().getOps<gpu::GPUModuleOp>().begin();
    if (failed(dropHost ? exportAll(device) : embedEach(device)))
      signalPassFailure();
  }
};
} // namespace
