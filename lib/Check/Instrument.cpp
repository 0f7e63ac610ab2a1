// Makes a program send events to the checker.

#include "Instrument.h"
#include "heddle/Check/Passes.h"

#include "mlir/Dialect/SPIRV/IR/TargetAndABI.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/ScopedPrinter.h"

namespace heddle {
#define GEN_PASS_DEF_INSTRUMENT
#include "heddle/Check/Passes.h.inc"
} // namespace heddle

using namespace mlir;
using namespace heddle;

static void instrumentCollective(Operation *op, const Influences &influences,
                                 SiteTable &sites) {
  auto arrive = [&](StringRef text, bool isUniform, int64_t validLanes = 0) {
    EventBuilder b(op, sites);
    b.call("heddleCheckArrive",
           b.site(text, isUniform ? abi::Uniform : int64_t{0}, validLanes,
                  influences.get(op)));
  };
  TypeSwitch<Operation *>(op)
      .Case([&](gpu::BarrierOp) { arrive("barrier", true); })
      .Case<gpu::AllReduceOp, gpu::SubgroupReduceOp>(
          [&](auto o) { arrive("reduction", o.getUniform()); })
      .Case([&](ExchangeOp o) { arrive("shuffle", false, o.getValidLanes()); });
}

/// Whether the reference engine has threads take turns at `op`, and not only at
/// barriers.
static bool interleavesThreads(Operation *op) {
  return isSubgroupOp(op) || isEmulatedOp(op) ||
         isa<gpu::AllReduceOp, gpu::PrintfOp, cf::AssertOp>(op) ||
         canSkipBarrier(op);
}

static int64_t getStaticWorkgroupBytes(gpu::GPUFuncOp kernel) {
  Values buffers(kernel.getWorkgroupAttributions());
  llvm::StringSet<> globals;
  kernel.walk([&](Operation *op) {
    auto global = dyn_cast<memref::GetGlobalOp>(op);
    if (global ? globals.insert(global.getName()).second
               : isa<memref::AllocOp, memref::AllocaOp>(op) &&
                     !op->hasAttr(kOperandAttr))
      buffers.push_back(op->getResult(0));
  });
  int64_t bytes = 0;
  for (Value buffer : buffers)
    if (auto type = cast<MemRefType>(buffer.getType()); isWorkgroupMemory(type))
      bytes += getStaticBytes(type).value_or(0);
  return bytes;
}

/// For a kernel that will be reported rather than launched, and that may be
/// more than the CPU can take.
static void empty(gpu::GPUFuncOp kernel) {
  Block &body = kernel.front();
  kernel.getBody().dropAllReferences();
  while (&kernel.getBody().back() != &body)
    kernel.getBody().back().erase();
  body.getOperations().clear();
  CodeBuilder(kernel.getLoc(), &body).make<gpu::ReturnOp>();
  for (BlockArgument buffer : kernel.getWorkgroupAttributions())
    buffer.setType(MemRefType::Builder(cast<MemRefType>(buffer.getType()))
                       .setShape({0})
                       .setLayout({}));
}

static bool isForVulkan(gpu::GPUFuncOp kernel) {
  spirv::TargetEnvAttr target = spirv::lookupTargetEnv(kernel);
  return target && llvm::is_contained(target.getCapabilities(),
                                      spirv::Capability::Shader);
}

namespace {
class Instrumenter {
public:
  explicit Instrumenter(ModuleOp module) : module(module), sites(module) {}

  void run() {
    for (KeepOp op : collect<KeepOp>(module))
      op.erase();
    for (auto function : collect<FunctionOpInterface>(module))
      if (!function.isExternal())
        instrument(function);
    module.walk([&](gpu::AsyncOpInterface op) { markHostOp(op); });
    sites.emit(programFlags);
  }

private:
  struct KernelFacts {
    int64_t flags = 0;
    int64_t workgroupBytes = 0;
    SmallVector<unsigned> targets;
  };

  void instrument(FunctionOpInterface function) {
    KernelFacts facts;
    QuietLoads quiet;
    if (auto kernel = dyn_cast<gpu::GPUFuncOp>(*function)) {
      facts.flags = isForVulkan(kernel) ? abi::ReachesHost : int64_t{0};
      facts.workgroupBytes = getStaticWorkgroupBytes(kernel);
      if (facts.workgroupBytes > abi::kMaxGpuStaticBytes)
        empty(kernel);
      quiet = QuietLoads::find(kernel);
      facts.targets = quiet.targets;
    }
    // Before instrumentation adds casts of its own.
    SmallVector<Operation *> others = llvm::filter_to_vector(
        collect<Operation *>(function), [](Operation *op) {
          return !isa<memref::LoadOp, memref::StoreOp>(op) &&
                 !isa<vector::VectorDialect>(op->getDialect());
        });
    bool interleaves = findOp(function, interleavesThreads);
    auto [flags, influences] =
        instrumentAccesses(function, kernels.size() + 1, quiet, sites);
    flags &= abi::Atomic | abi::Acquires | abi::BySubgroup;
    if (interleaves)
      flags |= abi::Interleaves;
    for (Operation *op : others)
      instrumentCollective(op, influences, sites);
    instrumentBuffers(function, others, sites, symbols);
    if (instrumentTasks(function))
      programFlags |= abi::HasTasks;

    auto device = function->getParentOfType<gpu::GPUModuleOp>();
    if (device && (flags & abi::Acquires))
      programFlags |= abi::AnyAcquires;
    facts.flags |= flags;
    kernels[function] = facts;
    // What is not inlined is recursive or large, so any kernel may call it.
    if (device && !isa<gpu::GPUFuncOp>(*function))
      calleeFlags[device] |= flags;
  }

  void markHostOp(Operation *op) {
    auto add = [&](const Twine &text, int64_t flags = 0, int64_t size = 0) {
      op->setAttr(kSiteAttr, Builder(op).getI64IntegerAttr(
                                 sites.add(op->getLoc(), text, flags, size)));
    };
    TypeSwitch<Operation *>(op)
        .Case([&](gpu::LaunchFuncOp launch) {
          Operation *kernel =
              symbols.lookupSymbolIn(module, launch.getKernel());
          KernelFacts facts = kernels.lookup(kernel);
          AbiBuilder b(launch);
          for (unsigned position : facts.targets)
            b.call("heddleCheckTarget",
                   b.base(launch.getKernelOperand(position)));
          add("launch", facts.flags | calleeFlags.lookup(kernel->getParentOp()),
              facts.workgroupBytes);
        })
        .Case([&](gpu::AllocOp alloc) {
          add(llvm::to_string(alloc.getType()),
              abi::OnDevice |
                  (alloc.getHostShared() ? abi::OnHost : int64_t{0}));
        })
        .Case([&](gpu::DeallocOp) { add("free", abi::Writes | abi::Frees); })
        .Case([&](gpu::MemcpyOp) { add("copy"); })
        .Case([&](gpu::MemsetOp) { add("memset", abi::Writes); })
        .Case([&](gpu::WaitOp) { add("wait"); });
  }

  ModuleOp module;
  SiteTable sites;
  SymbolTableCollection symbols;
  DenseMap<Operation *, KernelFacts> kernels;
  DenseMap<Operation *, int64_t> calleeFlags;
  int64_t programFlags = 0;
};

struct InstrumentPass : heddle::impl::InstrumentBase<InstrumentPass> {
  void runOnOperation() override { Instrumenter(getOperation()).run(); }
};
} // namespace
