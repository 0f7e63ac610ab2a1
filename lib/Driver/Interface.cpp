// Decides what others may call in a program.

#include "Interface.h"
#include "heddle/Analysis/Writes.h"
#include "heddle/Support/KernelAbi.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace heddle;

static std::optional<abi::Number> classify(Type type) {
  using enum abi::Number;
  if (auto complex = dyn_cast<ComplexType>(type))
    return isa<Float32Type, Float64Type>(complex.getElementType())
               ? std::optional(Complex)
               : std::nullopt;
  if (isa<Float16Type, Float32Type, Float64Type>(type))
    return Float;
  if (type.isBF16())
    return BFloat;
  if (type.isInteger(1))
    return Bool;
  if (isa<LLVM::LLVMPointerType>(type))
    return Pointer;
  if (type.isIndex() ||
      (type.isInteger() &&
       llvm::is_contained({8U, 16U, 32U, 64U}, type.getIntOrFloatBitWidth())))
    return type.isUnsignedInteger() ? Unsigned : Signed;
  return std::nullopt;
}

/// `argument` is null for a result.
static Parameter describe(Type type, Value argument = {}) {
  static_assert(ShapedType::kDynamic == abi::kDynamic);
  Parameter parameter = {llvm::to_string(type)};
  Type element = type;
  if (isa<BaseMemRefType, TensorType>(type)) {
    auto shaped = cast<ShapedType>(type);
    element = shaped.getElementType();
    auto memref = dyn_cast<MemRefType>(type);
    if (isa<RankedTensorType>(type) && classify(element))
      memref = MemRefType::get(shaped.getShape(), element);
    if (memref ? !memref.isStrided() : shaped.hasRank() || !argument)
      return parameter;
    parameter.rank = memref ? memref.getRank() : abi::Parameter::kUnranked;
    if (memref)
      parameter.fields = getMemRefFields(memref);
    parameter.isDense = memref && memref.getLayout().isIdentity();
    parameter.isWritten =
        argument && !isa<TensorType>(type) && mayBeWritten(argument);
  } else if (isa<ComplexType>(type)) {
    return parameter;
  }
  if (std::optional<abi::Number> number = classify(element)) {
    parameter.number = *number;
    parameter.elementBytes = getByteSize(element);
  }
  return parameter;
}

static SmallVector<Type> getLaunchTypes(MLIRContext *context) {
  return SmallVector<Type>(abi::kNumLaunchArguments, IndexType::get(context));
}

static Callable describe(FunctionOpInterface function) {
  Callable callable = {function.getName().str(),
                       formatLocation(function.getLoc())};
  callable.isKernel = isa<gpu::GPUFuncOp>(*function);
  callable.hasCInterface =
      function->hasAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName());
  if (callable.isKernel)
    for (Type type : getLaunchTypes(function.getContext()))
      callable.parameters.push_back(describe(type));
  for (auto [position, type] : llvm::enumerate(function.getArgumentTypes()))
    callable.parameters.push_back(
        describe(type, function.getArgument(position)));
  callable.numArguments = callable.parameters.size();
  for (Type type : function.getResultTypes())
    callable.parameters.push_back(describe(type));
  return callable;
}

static const Parameter *findImpassable(const Callable &callable) {
  auto found =
      llvm::find_if(callable.parameters, [](const Parameter &parameter) {
        return parameter.elementBytes == 0;
      });
  return found == callable.parameters.end() ? nullptr : &*found;
}

static bool isDefinedFunction(FunctionOpInterface function) {
  return isa_and_present<func::FuncOp, LLVM::LLVMFuncOp>(
             function.getOperation()) &&
         !function.isExternal();
}

static bool hasVariables(ModuleOp module) {
  return findOp(module, [](Operation *op) {
    if (auto global = dyn_cast<memref::GlobalOp>(op))
      return !global.getConstant() && !isWorkgroupMemory(global.getType());
    auto global = dyn_cast<LLVM::GlobalOp>(op);
    return global && !global.getConstant();
  });
}

namespace {
class WrapperBuilder : public CodeBuilder {
public:
  /// Starts a wrapper with `leading` and then the function's own arguments.
  WrapperBuilder(ModuleOp module, FunctionOpInterface function, StringRef name,
                 TypeRange leading, TypeRange results)
      : CodeBuilder(function.getLoc(), module.getBody()), function(function) {
    setInsertionPointToEnd(module.getBody());
    SmallVector<Type> types(leading);
    llvm::append_range(types, function.getArgumentTypes());
    auto wrapper = make<func::FuncOp>(name, getFunctionType(types, results));
    // This keeps it from the bare-pointer convention.
    wrapper->setAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName(),
                     getUnitAttr());
    setInsertionPointToStart(wrapper.addEntryBlock());
    for (auto [own, given] :
         llvm::zip(wrapper.getArguments().drop_front(leading.size()),
                   function.getArguments())) {
      own.setLoc(given.getLoc());
      if (isa<TensorType>(own.getType()))
        wrapper.setArgAttr(
            own.getArgNumber(),
            bufferization::BufferizationDialect::kWritableAttrName,
            getBoolAttr(false));
    }
    llvm::append_range(arguments, wrapper.getArguments());
  }

  ValueRange forward() {
    if (auto callee = dyn_cast<func::FuncOp>(*function))
      return make<func::CallOp>(callee, arguments).getResults();
    return make<LLVM::CallOp>(cast<LLVM::LLVMFuncOp>(*function), arguments)
        .getResults();
  }

  /// `block` is empty, or the only size that it will be given.
  void launch(ArrayRef<int64_t> block) {
    auto kernel = cast<gpu::GPUFuncOp>(*function);
    for (auto [dim, size] : llvm::enumerate(block))
      arguments[3 + dim] = index(size);
    for (auto [dim, size] : llvm::enumerate(
             kernel.getKnownBlockSize().value_or(ArrayRef<int32_t>()))) {
      make<cf::AssertOp>(
          compare(Predicate::eq, arguments[3 + dim], size),
          "the block differs from the kernel's known_block_size");
      arguments[3 + dim] = index(size);
    }
    Value bytes = make<arith::MinUIOp>(arguments[6], index(INT32_MAX));
    make<gpu::LaunchFuncOp>(
        kernel, gpu::KernelDim3{arguments[0], arguments[1], arguments[2]},
        gpu::KernelDim3{arguments[3], arguments[4], arguments[5]},
        castInteger(bytes, getI32Type()),
        ValueRange(arguments).drop_front(abi::kNumLaunchArguments));
    make<func::ReturnOp>();
  }

private:
  FunctionOpInterface function;
  Values arguments;
};

class InterfaceBuilder {
public:
  InterfaceBuilder(ModuleOp module, const Selection &selection)
      : module(module), selection(selection) {
    interface.hasVariables = hasVariables(module);
  }

  LogicalResult addEntry(StringRef path) {
    auto function = module.lookupSymbol<FunctionOpInterface>(selection.entry);
    if (!function || function.isExternal())
      return reportMissing(path);
    auto error = [&] {
      return function.emitError() << "entry point '" << selection.entry << "' ";
    };
    if (!isDefinedFunction(function))
      return error() << "must be a func.func";
    ArrayRef<Type> results = function.getResultTypes();
    std::string actual = results.empty() ? "void" : llvm::to_string(results[0]);
    if (!selection.entryResult.empty() && selection.entryResult != actual)
      return error() << "returns " << actual
                     << ", but --entry-point-result says "
                     << selection.entryResult;
    // Otherwise the command puts the results out.
    if ((selection.isBuilt || findImpassable(describe(function))) &&
        function.getNumArguments() == 0 && llvm::all_of(results, [](Type type) {
          return type.isIntOrIndexOrFloat();
        })) {
      addPrinting(function);
      return success();
    }
    if (selection.isBuilt)
      return error() << "of an executable must take no arguments, and return "
                        "only numbers; others need --emit shared";
    if (const Parameter *type = findImpassable(add(function)))
      return error() << "has a " << type->type << ", which cannot be passed";
    return success();
  }

  void addFunctions() {
    for (auto function : llvm::to_vector(module.getOps<FunctionOpInterface>()))
      if (isDefinedFunction(function) && function.isPublic() &&
          !(isa<LLVM::LLVMFuncOp>(*function) &&
            cast<LLVM::LLVMFuncOp>(*function).getLinkage() !=
                LLVM::Linkage::External))
        add(function);
  }

  void addKernels() {
    auto kernels = findLaunches(module);
    llvm::StringMap<int> counts;
    for (auto function : module.getOps<FunctionOpInterface>())
      ++counts[function.getName()];
    for (gpu::GPUFuncOp kernel : llvm::make_first_range(kernels))
      ++counts[kernel.getName()];
    for (auto &[key, launches] : kernels) {
      gpu::GPUFuncOp kernel = key;
      std::string name = kernel.getName().str();
      if (counts[name] > 1)
        name = (SymbolTable::getSymbolName(kernel->getParentOp()).strref() +
                "::" + name)
                   .str();
      bool isChosen = selection.kind == Selection::Kernel;
      if (isChosen ? name != selection.entry
                   : selection.isBuilt && !launches.empty())
        continue;
      // Otherwise each launch gets a version for its own block size.
      add(kernel, isChosen || launches.empty() || interface.hasVariables).name =
          name;
    }
  }

  Interface finish() {
    for (auto symbol : module.getOps<SymbolOpInterface>())
      if (!symbol.getName().starts_with(kPrefix))
        symbol.setPrivate();
    return std::move(interface);
  }

private:
  static constexpr StringLiteral kPrefix = "heddle.call.";

  LogicalResult reportMissing(StringRef path) {
    InFlightDiagnostic error = emitError(UnknownLoc::get(module.getContext()))
                               << "no entry point: '" << path
                               << "' defines no function '" << selection.entry
                               << "'";
    if (Operation *nested = findOp(module, [&](Operation *op) {
          return isa<FunctionOpInterface>(op) && op->getParentOp() != module &&
                 SymbolTable::getSymbolName(op) == selection.entry;
        }))
      error.attachNote(nested->getLoc())
          << "this is inside another module, and an entry must be a function "
             "of the top one";
    auto functions = module.getOps<FunctionOpInterface>();
    if (auto other = llvm::find_if(functions, isDefinedFunction);
        other != functions.end())
      error.attachNote((*other).getLoc())
          << "to start here, pass -e " << (*other).getName();
    return error;
  }

  std::string getWrapperName() const {
    return (kPrefix + Twine(interface.callables.size())).str();
  }

  /// As mlir-runner does, this prints what the function returns.
  void addPrinting(FunctionOpInterface function) {
    Callable callable = {function.getName().str(),
                         formatLocation(function.getLoc()), getWrapperName()};
    WrapperBuilder b(module, function, callable.wrapper, {}, {});
    for (Value value : b.forward())
      b.make<gpu::PrintfOp>(isa<FloatType>(value.getType()) ? "%e\n" : "%lld\n",
                            value);
    b.make<func::ReturnOp>();
    interface.callables.push_back(std::move(callable));
  }

  Callable &add(FunctionOpInterface function, bool isWrapped = true) {
    std::string name = getWrapperName();
    Callable &callable = interface.callables.emplace_back(describe(function));
    if (!isWrapped || findImpassable(callable))
      return callable;
    callable.wrapper = name;
    if (callable.isKernel) {
      module->setAttr(gpu::GPUDialect::getContainerModuleAttrName(),
                      UnitAttr::get(module.getContext()));
      WrapperBuilder(module, function, name,
                     getLaunchTypes(module.getContext()), {})
          .launch(selection.block);
    } else {
      WrapperBuilder b(module, function, name, {}, function.getResultTypes());
      b.make<func::ReturnOp>(b.forward());
    }
    return callable;
  }

  ModuleOp module;
  const Selection &selection;
  Interface interface;
};
} // namespace

FailureOr<Interface> heddle::addWrappers(ModuleOp module, StringRef path,
                                         const Selection &selection) {
  module.getContext()
      ->loadDialect<HeddleDialect, bufferization::BufferizationDialect>();
  InterfaceBuilder builder(module, selection);
  if (selection.kind == Selection::Entry && failed(builder.addEntry(path)))
    return failure();
  if (selection.kind == Selection::All)
    builder.addFunctions();
  if (selection.kind != Selection::Entry)
    builder.addKernels();
  return builder.finish();
}
