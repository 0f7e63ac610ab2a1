// Splits MLIR text of any release into tokens, losing nothing.

#include "Lexer.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace heddle::input {

static constexpr StringLiteral kOpeners = "([{<";
static constexpr StringLiteral kClosers = ")]}>";

bool Token::closes(char open) const {
  return kind == Close && kOpeners[kClosers.find(text[0])] == open;
}

StringRef Token::unquoted() const {
  return kind == String ? text.drop_front().drop_back() : text;
}

static bool isWordChar(char c) {
  return isAlnum(c) || c == '_' || c == '$' || c == '.';
}

static StringRef skipSpace(StringRef text) {
  text = text.ltrim();
  while (text.starts_with("//"))
    text = text.substr(text.find('\n')).ltrim();
  return text;
}

/// Skips what follows the `%`, `^`, `#` or `!` of a name.
static StringRef skipName(StringRef text) {
  if (!text.empty() && isDigit(text[0]))
    return text.drop_while(isDigit);
  return text.drop_while([](char c) { return isWordChar(c) || c == '-'; });
}

/// Skips the rest of a string. Returns false if its line ends first.
static bool skipString(StringRef &text) {
  while (!text.empty() && text[0] != '\n') {
    if (text.consume_front("\""))
      return true;
    text = text.substr(text[0] == '\\' ? 2 : 1);
  }
  return false;
}

static Token::Kind skipToken(StringRef &text) {
  if (text.empty())
    return Token::End;
  if (text.consume_front("->") || text.consume_front("<="))
    return Token::Punctuation;

  char first = text[0];
  text = text.drop_front();
  switch (first) {
  case '"':
    return skipString(text) ? Token::String : Token::Punctuation;
  case '%':
    text = skipName(text);
    if (text.consume_front("#"))
      text = skipName(text);
    return Token::Value;
  case '^':
    text = skipName(text);
    return Token::Block;
  case '#':
    text = skipName(text);
    return Token::Attribute;
  case '!':
    text = skipName(text);
    return Token::Type;
  case '@':
    if (text.consume_front("\""))
      skipString(text);
    else
      text = text.drop_while(isWordChar);
    return Token::Symbol;
  default:
    break;
  }
  if (isWordChar(first)) {
    text = text.drop_while(isWordChar);
    return isDigit(first) ? Token::Number : Token::Word;
  }
  if (kOpeners.contains(first))
    return Token::Open;
  return kClosers.contains(first) ? Token::Close : Token::Punctuation;
}

Token takeToken(StringRef &text) {
  StringRef start = skipSpace(text);
  StringRef space = text.drop_back(start.size());
  text = start;
  Token::Kind kind = skipToken(text);
  StringRef spelling = start.drop_back(text.size());
  return {kind, spelling, space, spelling};
}

} // namespace heddle::input
