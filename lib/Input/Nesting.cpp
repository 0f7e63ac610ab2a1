// Finds text that nests too deeply for a recursive parser, or expands too far.

#include "Nesting.h"

#include "Lexer.h"

#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace heddle::input {

static bool isAffineOperator(const Token &token) {
  static constexpr StringLiteral kOperators[] = {"+",   "-",       "*",
                                                 "mod", "ceildiv", "floordiv"};
  return is_contained(kOperators, token.text);
}

/// A few aliases can stand for more than could ever be printed.
static constexpr size_t kMaxExpandedTokens = 10'000'000;

/// `shape` follows "vector<". Some of MLIR's parsers go over each element.
static bool isHugeVector(StringRef shape) {
  constexpr uint64_t kMaxElements = 1 << 24;
  uint64_t count = 1;
  for (uint64_t size = 0;
       !shape.consumeInteger(10, size) && shape.consume_front("x");)
    count = SaturatingMultiply(count, size);
  return count > kMaxElements;
}

static std::string describeNesting() {
  return "nesting is deeper than the limit of " + std::to_string(kMaxNesting) +
         " levels";
}

LogicalResult verifyNesting(mlir::Operation *root) {
  SmallVector<std::pair<mlir::Operation *, unsigned>> pending = {{root, 0}};
  while (!pending.empty()) {
    auto [op, depth] = pending.pop_back_val();
    if (depth > kMaxNesting + 1)
      return mlir::emitError(op->getLoc(), describeNesting());
    for (mlir::Region &region : op->getRegions())
      for (mlir::Operation &inner : region.getOps())
        pending.emplace_back(&inner, depth + 1);
  }
  return success();
}

std::optional<Excess> findExcessiveNesting(StringRef text) {
  struct Bracket {
    char open;
    unsigned depthOutside;
  };
  SmallVector<Bracket> brackets;
  StringMap<unsigned> aliasDepths;
  // The tokens that each has from other aliases, and its own.
  StringMap<std::pair<size_t, size_t>> aliasSizes;
  StringRef alias; // The one being defined, if any.
  unsigned depth = 0;

  StringRef rest = text;
  Token previous;
  for (Token token = takeToken(rest); token.kind != Token::End;
       previous = token, token = takeToken(rest)) {
    if (brackets.empty()) {
      if (token.is("=") && previous.kind != Token::Value)
        alias = previous.text;
      else if (token.startsLine() && !previous.is("="))
        alias = {};
    }

    if (token.kind == Token::Open) {
      brackets.push_back({token.text[0], depth++});
    } else if (!brackets.empty()) {
      const Bracket &inner = brackets.back();
      if (token.closes(inner.open))
        depth = brackets.pop_back_val().depthOutside;
      else if (token.is(","))
        depth = inner.depthOutside + 1;
      else if (inner.open != '{' && isAffineOperator(token))
        ++depth;
    }

    if (previous.is("vector") && token.is("<") && isHugeVector(rest))
      return Excess(previous.text.data() - text.data(),
                    "this vector is past Heddle's limits");

    unsigned reached = depth;
    if (token.kind == Token::Attribute || token.kind == Token::Type)
      reached += aliasDepths.lookup(token.text);
    // MLIR's lexer reads the rest of a shape again for each dimension.
    if (token.text.size() > kMaxNesting &&
        token.text.find_first_not_of("0123456789x") > kMaxNesting)
      reached += token.text.count('x');
    if (reached > kMaxNesting)
      return Excess(token.text.data() - text.data(), describeNesting());
    if (alias.empty())
      continue;
    aliasDepths[alias] = std::max(aliasDepths.lookup(alias), reached);
    auto [borrowed, own] = aliasSizes.lookup(token.text);
    auto &size = aliasSizes[alias];
    size = {size.first + borrowed + own, size.second + 1};
    if (size.first > kMaxExpandedTokens)
      return Excess(token.text.data() - text.data(),
                    "this alias expands to more than the limit of " +
                        std::to_string(kMaxExpandedTokens) + " tokens");
  }
  return std::nullopt;
}

} // namespace heddle::input
