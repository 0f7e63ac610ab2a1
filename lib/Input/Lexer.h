// Splits MLIR text of any release into tokens, losing nothing.

#ifndef HEDDLE_LIB_INPUT_LEXER_H
#define HEDDLE_LIB_INPUT_LEXER_H

#include "llvm/ADT/StringRef.h"

namespace heddle::input {

struct Token {
  enum Kind {
    End,
    Word,      ///< `arith.addf`, `f32`
    Number,    ///< `42`, and also `4x4xf32`
    String,    ///< `"add"`
    Value,     ///< `%x`, `%x#1`
    Symbol,    ///< `@main`
    Block,     ///< `^bb0`
    Attribute, ///< `#map`
    Type,      ///< `!llvm.ptr`
    Open,      ///< `(`, `[`, `{`, `<`
    Close,     ///< `)`, `]`, `}`, `>`
    Punctuation,
  };

  Kind kind = End;
  llvm::StringRef text;
  /// The whitespace and comments before the token.
  llvm::StringRef space;
  /// The text that the token stands for, however it has been respelled.
  llvm::StringRef source;

  bool is(llvm::StringRef spelling) const { return text == spelling; }
  bool startsLine() const { return space.contains('\n'); }
  /// Whether this is the bracket that closes `open`.
  bool closes(char open) const;
  /// The text, without its quotes if it is a string.
  llvm::StringRef unquoted() const;
};

/// Removes the next token from `text`. Never fails: reporting malformed text is
/// left to MLIR's parser.
Token takeToken(llvm::StringRef &text);

} // namespace heddle::input

#endif // HEDDLE_LIB_INPUT_LEXER_H
