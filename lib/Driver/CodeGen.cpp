// Turns LLVM IR into an object file.

#include "CodeGen.h"

#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Scalar/LoopUnrollPass.h"

using namespace llvm;

static void optimize(Module &module, TargetMachine &machine) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager calls;
  ModuleAnalysisManager modules;
  // Unrolling in part costs compile time, and for short loops mispredictions.
  // Unrolling in full lets buffers become registers.
  PipelineTuningOptions tuning;
  tuning.LoopUnrolling = false;
  tuning.LoopInterleaving = false;
  PassBuilder builder(&machine, tuning);
  builder.registerLoopOptimizerEndEPCallback(
      [](LoopPassManager &passes, OptimizationLevel level) {
        passes.addPass(
            LoopFullUnrollPass(static_cast<int>(level.getSpeedupLevel())));
      });
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(calls);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, calls, modules);
  const std::array levels = {OptimizationLevel::O0, OptimizationLevel::O1,
                             OptimizationLevel::O2, OptimizationLevel::O3};
  builder
      .buildPerModuleDefaultPipeline(
          levels[to_underlying(machine.getOptLevel())])
      .run(module, modules);
}

/// Scheduling and register allocation take time in the square of a block's
/// length. An empty `asm goto` is a jump that LLVM does not remove again.
static void splitLongBlocks(Function &function) {
  constexpr size_t kMaxInstructions = 1000;
  auto *type = FunctionType::get(Type::getVoidTy(function.getContext()), false);
  SmallVector<Instruction *> cuts;
  for (BasicBlock &block : function)
    if (hasNItemsOrMore(block, 2 * kMaxInstructions))
      for (auto [position, instruction] : enumerate(
               make_range(block.getFirstNonPHIOrDbgOrAlloca(), block.end())))
        if ((position + 1) % kMaxInstructions == 0)
          cuts.push_back(&instruction);
  for (Instruction *cut : reverse(cuts)) {
    BasicBlock *block = cut->getParent();
    BasicBlock *rest = block->splitBasicBlock(cut);
    block->getTerminator()->eraseFromParent();
    CallBrInst::Create(type,
                       InlineAsm::get(type, "", "", /*hasSideEffects=*/true),
                       rest, {}, {}, "", block);
  }
}

std::string heddle::generateCode(Module &module, const Machine &machine,
                                 CodeGenOptLevel level) {
  std::unique_ptr<TargetMachine> target = machine.createTargetMachine(level);
  module.setTargetTriple(target->getTargetTriple());
  module.setDataLayout(target->createDataLayout());
  // A large frame must not step over a stack's guard page.
  for (Function &function : module)
    if (!function.isDeclaration())
      function.addFnAttr("probe-stack", "inline-asm");
  optimize(module, *target);
  for_each(module, splitLongBlocks);

  SmallString<0> object;
  raw_svector_ostream out(object);
  legacy::PassManager passes;
  target->addPassesToEmitFile(passes, out, nullptr,
                              CodeGenFileType::ObjectFile);
  passes.run(module);
  return std::string(object);
}
