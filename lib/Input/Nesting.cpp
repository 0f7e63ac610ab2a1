// Finds text that nests too deeply for a recursive parser.

#include "Nesting.h"

#include "Lexer.h"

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

std::optional<size_t> findExcessiveNesting(StringRef text) {
  struct Bracket {
    char open;
    unsigned depthOutside;
  };
  SmallVector<Bracket> brackets;
  StringMap<unsigned> aliasDepths;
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

    unsigned reached = depth;
    if (token.kind == Token::Attribute || token.kind == Token::Type)
      reached += aliasDepths.lookup(token.text);
    if (reached > kMaxNesting)
      return token.text.data() - text.data();
    if (!alias.empty())
      aliasDepths[alias] = std::max(aliasDepths.lookup(alias), reached);
  }
  return std::nullopt;
}

} // namespace heddle::input
