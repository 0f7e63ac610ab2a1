// Lowers scf.if and scf.while to SPIR-V's selections and loops.
//
// Upstream's lowering has no early return, and runs a loop's body as its
// continue construct.

#include "SpirvBuilder.h"

using namespace mlir;
using namespace heddle;

static Values declare(SpirvBuilder &b, TypeRange types) {
  return llvm::map_to_vector(types,
                             [&](Type type) { return b.variable(type); });
}

static void writeAll(SpirvBuilder &b, ValueRange variables, ValueRange values) {
  for (auto [variable, value] : llvm::zip(variables, values))
    b.write(variable, value);
}

static Values readAll(SpirvBuilder &b, ValueRange variables) {
  return llvm::map_to_vector(variables,
                             [&](Value variable) { return b.read(variable); });
}

static void replaceArguments(Block *block, ValueRange values) {
  for (auto [argument, value] : llvm::zip(block->getArguments(), values))
    argument.replaceAllUsesWith(value);
  block->eraseArguments(0, block->getNumArguments());
}

/// Moves `block` before `next`, to which it then goes with its results.
static void attach(Block *block, ValueRange variables, Block *next) {
  block->moveBefore(next);
  Operation *yield = block->getTerminator();
  SpirvBuilder b(yield);
  if (auto exit = dyn_cast_if_present<ExitOp>(yield->getPrevNode())) {
    b.make<spirv::ReturnOp>();
    exit.erase();
  } else {
    writeAll(b, variables, yield->getOperands());
    b.make<spirv::BranchOp>(next);
  }
  yield->erase();
}

static void lower(scf::IfOp op) {
  SpirvBuilder b(op);
  Values results = declare(b, op.getResultTypes());
  Region &body =
      b.make<spirv::SelectionOp>(spirv::SelectionControl::None).getBody();
  Block *header = &body.emplaceBlock();
  Block *merge = &body.emplaceBlock();
  Block *then = op.thenBlock(), *otherwise = op.elseBlock();
  CodeBuilder(op.getLoc(), merge).make<spirv::MergeOp>();
  CodeBuilder(op.getLoc(), header)
      .make<spirv::BranchConditionalOp>(op.getCondition(), then, ValueRange(),
                                        otherwise ? otherwise : merge,
                                        ValueRange());
  for (Block *branch : {then, otherwise})
    if (branch)
      attach(branch, results, merge);
  replaceOp(op, readAll(b, results));
}

/// With `exitsAtTop`, a loop whose results are computed in its last round goes
/// back to its start before it ends.
static void lower(scf::WhileOp op, bool exitsAtTop) {
  SpirvBuilder b(op);
  Values carried = declare(b, op.getInits().getTypes());
  Values results = declare(b, op.getResultTypes());
  writeAll(b, carried, op.getInits());
  scf::ConditionOp test = op.getConditionOp();
  Value goesOn;
  if (exitsAtTop &&
      !llvm::all_of(test.getArgs(), llvm::IsaPred<BlockArgument>)) {
    goesOn = b.variable(b.getI1Type());
    b.write(goesOn,
            b.make<spirv::ConstantOp>(b.getI1Type(), b.getBoolAttr(true)));
  }
  Region &body = b.make<spirv::LoopOp>(spirv::LoopControl::None).getBody();
  Block *entry = &body.emplaceBlock(), *header = &body.emplaceBlock();
  Block *latch = &body.emplaceBlock(), *merge = &body.emplaceBlock();
  Block *before = op.getBeforeBody(), *after = op.getAfterBody();
  Block *first = before;
  if (goesOn) {
    first = b.createBlock(latch);
    b.make<spirv::BranchConditionalOp>(b.read(goesOn), before, ValueRange(),
                                       merge, ValueRange());
    b.setInsertionPoint(op);
  }
  for (auto [from, to] :
       {std::pair(entry, header), {header, first}, {latch, header}})
    CodeBuilder(op.getLoc(), from).make<spirv::BranchOp>(to);
  CodeBuilder(op.getLoc(), merge).make<spirv::MergeOp>();

  SpirvBuilder inner(op.getLoc(), before);
  replaceArguments(before, readAll(inner, carried));
  replaceArguments(after, test.getArgs());
  inner.setInsertionPoint(test);
  writeAll(inner, results, test.getArgs());
  if (goesOn)
    inner.write(goesOn, test.getCondition());
  inner.make<spirv::BranchConditionalOp>(test.getCondition(), after,
                                         ValueRange(), goesOn ? latch : merge,
                                         ValueRange());
  test.erase();
  before->moveBefore(latch);
  attach(after, carried, latch);
  replaceOp(op, readAll(b, results));
}

void heddle::lowerControlFlow(gpu::GPUFuncOp kernel,
                              const VulkanTraits &traits) {
  for (Operation *op : collect<Operation *>(kernel)) {
    if (auto branch = dyn_cast<scf::IfOp>(op))
      lower(branch);
    // Older llvmpipe overwrites the values of a thread that has left a loop,
    // but for those that the loop carries.
    else if (auto loop = dyn_cast<scf::WhileOp>(op))
      lower(loop, traits.has("llvmpipe"));
  }
}
