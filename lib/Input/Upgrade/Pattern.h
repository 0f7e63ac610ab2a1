// Matches and instantiates the patterns that Rules.cpp is written in.
//
// A pattern is MLIR text in which these stand for parts of the program:
//
//   %name     a value; in a replacement, a new one unless the pattern bound it
//   !t        a type (one letter)
//   #n        a number (one letter)
//   "$name"   a string; $name is then its contents, without the quotes
//   $name     one token, or one pair of brackets with its contents
//   $name...  everything up to the first match of the next element
//   $attrs    an attribute dictionary, if there is one
//   ~token    nothing, provided that the token does not come next (`~[]`)
//
// Matching never backtracks, so it takes linear time.

#ifndef HEDDLE_LIB_INPUT_UPGRADE_PATTERN_H
#define HEDDLE_LIB_INPUT_UPGRADE_PATTERN_H

#include "Tree.h"

namespace heddle::input {

struct Statement;

class Match {
public:
  /// `head` is the op name or keyword that selected the rule. It is bound to
  /// `$head`, and new tokens stand for it in diagnostics.
  Match(Tree &tree, const Node &head, Statement *statement);

  /// Matches `pattern` against the start of `nodes`, and drops what it matched.
  bool consume(NodeRange pattern, NodeRange &nodes);
  Nodes instantiate(NodeRange replacement);

  /// What `variable` is bound to. The dots of a `$name...` are left off.
  NodeRange operator[](llvm::StringRef variable) const;
  void bind(llvm::StringRef variable, Nodes nodes);
  void bind(llvm::StringRef variable, const llvm::Twine &text);

  /// Builds new text in which `$0`, `$1`, ... stand for `arguments`.
  Nodes build(const llvm::Twine &text,
              llvm::ArrayRef<NodeRange> arguments = {});
  /// Appends `item` to a comma-separated `list`.
  void appendItem(Nodes &list, NodeRange item);

  Tree &tree;
  const Node head;
  /// The op being rewritten; null for a type or an attribute.
  Statement *const statement;

private:
  bool consumeElement(const Node &element, NodeRange &nodes);
  Token instantiateLiteral(Token literal);

  llvm::StringMap<Nodes> bindings;
  /// The program's tokens that matched literally. A replacement reuses them, to
  /// keep their positions and line breaks.
  llvm::SmallVector<Token> literals;
};

} // namespace heddle::input

#endif // HEDDLE_LIB_INPUT_UPGRADE_PATTERN_H
