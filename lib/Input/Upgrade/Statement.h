// Finds where each op starts in a region, without knowing the ops' syntax.

#ifndef HEDDLE_LIB_INPUT_UPGRADE_STATEMENT_H
#define HEDDLE_LIB_INPUT_UPGRADE_STATEMENT_H

#include "Tree.h"

namespace heddle::input {

/// An op, a block label or an alias definition, up to the start of the next.
struct Statement {
  /// `%a, %b =` or `#map =`, if present.
  Nodes results;
  /// The rest, never empty. An op's starts with its name.
  Nodes body;

  Node &front() { return results.empty() ? body.front() : results.front(); }
  void appendTo(Nodes &nodes) const;
};

std::vector<Statement> splitStatements(NodeRange region);

/// Whether `node` is a pair of braces that may hold ops, not a dictionary.
bool isRegion(const Node &node);

/// The space that puts a token on a new line, indented like `token`.
llvm::StringRef getLineBreak(const Token &token);

} // namespace heddle::input

#endif // HEDDLE_LIB_INPUT_UPGRADE_STATEMENT_H
