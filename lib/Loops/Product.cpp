// A nest that is a matrix product, and what its kernels have in common.

#include "Product.h"
#include "Dependences.h"

#include <numeric>

using namespace mlir;
using namespace heddle;

/// The load that `value` is, perhaps widened.
static memref::LoadOp getLoad(Value value) {
  while (isa_and_present<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(
      value.getDefiningOp()))
    value = value.getDefiningOp()->getOperand(0);
  return value.getDefiningOp<memref::LoadOp>();
}

/// Whether `value` can be computed at any point of `root`, from counters alone.
static bool isFunctionOfCounters(Value value, Loop root) {
  Operation *op = value.getDefiningOp();
  if (!isDefinedIn(value, root))
    return true;
  if (!op)
    return cast<BlockArgument>(value).getArgNumber() == 0;
  return op->getNumRegions() == 0 && isPure(op) &&
         llvm::all_of(op->getOperands(), [&](Value operand) {
           return isFunctionOfCounters(operand, root);
         });
}

bool Product::matchSum() {
  if (sum.getNumResults() != 1 || hasBoundsFrom(sum, band.front()) ||
      mayWrite(sum) || findOp(sum, llvm::IsaPred<cf::AssertOp>))
    return false;
  Value total = sum.getRegionIterArg(0);
  Operation *add = sum.getYieldedValues()[0].getDefiningOp();
  Type type = total.getType();
  if (!add || !total.hasOneUse() || *total.user_begin() != add ||
      !type.isSignlessIntOrFloat() ||
      !llvm::is_contained({8, 16, 32, 64}, type.getIntOrFloatBitWidth()))
    return false;
  Operation *multiply = add;
  if (isa<arith::AddFOp, arith::AddIOp>(add)) {
    multiply = add->getOperand(add->getOperand(0) == total).getDefiningOp();
    if (!isa_and_present<arith::MulFOp, arith::MulIOp>(multiply))
      return false;
  } else if (!isa<math::FmaOp>(add) || add->getOperand(2) != total) {
    return false;
  }
  sumType = type.isF16() || type.isBF16() ? b.getF32Type() : type;
  for (Side side : {Lhs, Rhs}) {
    factors[side] = multiply->getOperand(side);
    memref::LoadOp load = loads[side] = getLoad(factors[side]);
    // The factors are read before anything else of the body runs.
    if (!load || !sum->isAncestor(load) || load.getIndices().empty() ||
        !llvm::all_of(load->getOperands(),
                      [&](Value value) {
                        return isFunctionOfCounters(value, band.front());
                      }) ||
        llvm::any_of(load.getMemref().getUsers(), [&](Operation *user) {
          return band.front()->isAncestor(user) && !isa<memref::LoadOp>(user);
        }))
      return false;
  }
  return true;
}

std::optional<Product> Product::match(ArrayRef<Loop> band) {
  // The rest of the body is copied several times.
  constexpr int64_t kMaxOps = 200;
  // A thinner product is bound by memory, and would leave its tiles empty.
  constexpr uint64_t kLeastLines = 8;
  Loop last = band.back();
  Loops inner = llvm::to_vector(last.getOps<Loop>());
  if (inner.size() != 1 || countOps(last) > kMaxOps ||
      findOpaqueOp(band.front()) ||
      findOp(last, llvm::IsaPred<memref::AllocaOp>))
    return std::nullopt;
  Product product(band);
  product.sum = inner.front();
  if (!product.matchSum())
    return std::nullopt;

  // For each factor, the innermost loop that moves it alone.
  std::array<std::optional<size_t>, 2> levels;
  for (auto [level, each] : llvm::enumerate(band)) {
    Loop loop = each;
    bool movesLhs = dependsOn(product.factors[Lhs], loop);
    std::optional<APInt> rounds = loop.getStaticTripCount();
    if (movesLhs != dependsOn(product.factors[Rhs], loop) &&
        (!rounds || rounds->uge(kLeastLines)))
      levels[movesLhs ? Lhs : Rhs] = level;
  }
  if (!levels[Lhs] || !levels[Rhs])
    return std::nullopt;
  product.levels = {*levels[Lhs], *levels[Rhs]};

  // Columns are what is contiguous in the result.
  auto scoreResult = [&](Side side) {
    Loop loop = band[product.levels[side]];
    return llvm::count_if(*last.getBody(), [&](Operation &op) {
      return isContiguous(&op, loop);
    });
  };
  if (scoreResult(Lhs) > scoreResult(Rhs)) {
    std::swap(product.factors[Lhs], product.factors[Rhs]);
    std::swap(product.loads[Lhs], product.loads[Rhs]);
    std::swap(product.levels[Lhs], product.levels[Rhs]);
  }
  return product;
}

bool Product::isDepthContiguous(Side side) {
  return dependsOn(
      getContiguousIndex(loads[side].getMemRefType(), loads[side].getIndices()),
      sum);
}

static bool isLinearIn(Value value, Loop root) {
  Operation *op = value.getDefiningOp();
  if (!op || !isDefinedIn(value, root))
    return true;
  auto varies = [&](Value operand) { return isDefinedIn(operand, root); };
  return value.getType().isIndex() &&
         isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op) &&
         !(isa<arith::MulIOp>(op) && llvm::all_of(op->getOperands(), varies)) &&
         llvm::all_of(op->getOperands(),
                      [&](Value operand) { return isLinearIn(operand, root); });
}

bool Product::isLinear() {
  return llvm::all_of(loads, [&](memref::LoadOp load) {
    return llvm::all_of(load.getIndices(), [&](Value index) {
      return isLinearIn(index, band.front());
    });
  });
}

Value Product::copy(Value value, IRMapping &mapping) {
  if (!isDefinedIn(value, band.front()) || mapping.contains(value))
    return mapping.lookupOrDefault(value);
  for (Value operand : value.getDefiningOp()->getOperands())
    copy(operand, mapping);
  b.clone(*value.getDefiningOp(), mapping);
  return mapping.lookup(value);
}

IRMapping Product::mapPoint(Value row, Value column) {
  IRMapping mapping;
  for (auto [level, loop] : llvm::enumerate(band)) {
    Value offset = level == levels[Lhs]   ? row
                   : level == levels[Rhs] ? column
                                          : b.index(0);
    mapping.map(loop.getInductionVar(),
                getCounter(b, loop, b.add(corner[level], offset)));
  }
  return mapping;
}

IRMapping Product::mapElement(Side side, Value line, Value k) {
  Value zero = b.index(0);
  IRMapping mapping = side == Lhs ? mapPoint(line, zero) : mapPoint(zero, line);
  mapping.map(sum.getInductionVar(), getCounter(b, sum, k));
  return mapping;
}

Value Product::getElement(Side side, Value line, Value k) {
  if (!isWhole[side])
    line = b.make<arith::MinSIOp>(line, b.add(linesLeft[side], -1));
  IRMapping mapping = mapElement(side, line, k);
  Value element = copy(factors[side], mapping);
  return sumType.isInteger() ? element : b.castFloat(element, sumType);
}

Value Product::getAddress(Side side, Value line, Value k) {
  IRMapping mapping = mapElement(side, line, k);
  Values operands =
      llvm::map_to_vector(loads[side]->getOperands(), [&](Value operand) {
        return copy(operand, mapping);
      });
  return b.address(operands.front(), ArrayRef(operands).drop_front());
}

Value Product::addProduct(Value total, Value lhs, Value rhs) {
  return sumType.isInteger() ? b.add(b.mul(lhs, rhs), total)
                             : b.make<math::FmaOp>(lhs, rhs, total);
}

/// What comes before the sum runs for all `points` first, so that their loads
/// overlap.
void Product::finishPoints(ArrayRef<std::array<Value, 2>> points,
                           const Kernel &kernel, Value sums) {
  SmallVector<IRMapping> mappings;
  for (auto [row, column] : points) {
    IRMapping &mapping = mappings.emplace_back(mapPoint(row, column));
    for (Loop loop : band)
      for (Operation &op : loop.getBody()->without_terminator())
        if (!isa<Loop>(op) && (loop != band.back() || op.isBeforeInBlock(sum)))
          b.clone(op, mapping);
  }
  for (auto [point, mapping] : llvm::zip(points, mappings)) {
    Value part = b.load(
        sumType, b.advance(sums, sumType,
                           b.add(b.mul(point[0], kernel.pitch), point[1])));
    Value start = mapping.lookupOrDefault(sum.getInitArgs()[0]);
    Type type = start.getType();
    mapping.map(sum.getResult(0),
                type.isInteger()
                    ? b.add(start, part)
                    : b.castFloat(b.make<arith::AddFOp>(
                                      b.castFloat(start, sumType), part),
                                  type));
    for (Operation *op = sum->getNextNode(); op->getNextNode();
         op = op->getNextNode())
      b.clone(*op, mapping);
  }
}

void Product::finish(const Kernel &kernel, Value thread, Value sums) {
  auto [rows, columns] = kernel.tile;
  int64_t rowsAtOnce = kernel.threads / columns;
  int64_t batch = std::gcd<int64_t>(kernel.batch, rows / rowsAtOnce);
  Value column = rowsAtOnce == 1 ? thread : b.urem(thread, columns);
  Value firstRow = rowsAtOnce == 1 ? b.index(0) : b.udiv(thread, columns);
  auto finishInside = [&] {
    b.forEach(b.index(0), b.index(rows), batch * rowsAtOnce, [&](Value top) {
      finishPoints(
          llvm::map_to_vector(llvm::seq(batch),
                              [&](int64_t i) {
                                return std::array{
                                    b.add(b.add(top, i * rowsAtOnce), firstRow),
                                    column};
                              }),
          kernel, sums);
    });
    return Values();
  };
  auto finishEdge = [&] {
    b.ifThen(b.compare(Predicate::slt, column, linesLeft[Rhs]), [&] {
      b.forEach(firstRow, b.make<arith::MinSIOp>(linesLeft[Lhs], b.index(rows)),
                rowsAtOnce, [&](Value row) {
                  finishPoints({{row, column}}, kernel, sums);
                });
    });
    return Values();
  };
  if (isWhole[Lhs] && isWhole[Rhs])
    finishInside();
  else if (batch == 1)
    finishEdge();
  else
    b.ifElse(b.bitAnd(b.compare(Predicate::sge, linesLeft[Lhs], rows),
                      b.compare(Predicate::sge, linesLeft[Rhs], columns)),
             {}, finishInside, finishEdge);
}

void Product::lower(const Device &device) {
  Values blocks = llvm::map_to_vector(
      band, [&](Loop loop) { return countRounds(b, loop); });
  depth = countRounds(b, sum);
  lines = {blocks[levels[Lhs]], blocks[levels[Rhs]]};
  std::optional<Kernel> kernel = device.isCpu()
                                     ? getPanelKernel(*this, device)
                                     : getTensorCoreKernel(*this, device);
  if (!kernel)
    kernel = getTiledKernel(*this, device);
  for (Side side : {Lhs, Rhs}) {
    isWhole[side] =
        getConstantIntValue(lines[side]).value_or(1) % kernel->tile[side] == 0;
    blocks[levels[side]] = divideUp(b, lines[side], kernel->tile[side]);
  }
  buildLaunch(b, multiplyAll(b, blocks), {kernel->threads, 1, 1},
              [&](Value block, const Values &ids) {
                corner = delinearize(b, block, blocks);
                for (Side side : {Lhs, Rhs}) {
                  Value &first = corner[levels[side]];
                  first = b.mul(first, kernel->tile[side]);
                  linesLeft[side] = b.sub(lines[side], first);
                }
                Value memory = b.address(b.make<memref::AllocaOp>(
                    b.workgroupType(kernel->bytes, b.getI8Type())));
                kernel->build(ids[0], memory);
                finish(*kernel, ids[0], memory);
              });
  band.front().erase();
}

std::array<int64_t, 2> heddle::pickTile(const Product &product,
                                        const Device &device) {
  constexpr int64_t kSmall = 64, kLarge = 128, kEnoughBlocks = 100;
  int64_t blocks = 1;
  for (Value count : product.lines)
    blocks *=
        std::min(llvm::divideCeilSigned(
                     getConstantIntValue(count).value_or(INT32_MAX), kLarge),
                 kEnoughBlocks);
  std::array<int64_t, 2> tile{};
  for (auto [side, size] : llvm::enumerate(tile))
    size = (side < device.tile.size() ? device.tile[side] >= kLarge
                                      : blocks >= kEnoughBlocks)
               ? kLarge
               : kSmall;
  return tile;
}
