// Finds the rule of a table that applies to a piece of text.

#ifndef HEDDLE_LIB_INPUT_UPGRADE_RULESET_H
#define HEDDLE_LIB_INPUT_UPGRADE_RULESET_H

#include "Rules.h"
#include "Statement.h"

#include <optional>

namespace heddle::input {

class RuleSet {
public:
  explicit RuleSet(llvm::ArrayRef<Rule> table);

  struct Rewrite {
    const Rule *rule;
    /// Its first token is spaced like that of the text that it replaces.
    Nodes replacement;
    /// How many nodes it replaces.
    size_t size;
  };

  /// Applies the first rule that matches the start of `nodes`, of those later
  /// in the table than `after`. For an op, `statement` is that op and `parent`
  /// names the one around it.
  std::optional<Rewrite> apply(NodeRange nodes, Tree &tree,
                               const Rule *after = nullptr,
                               Statement *statement = nullptr,
                               llvm::StringRef parent = {}) const;

private:
  struct ParsedRule {
    const Rule *rule;
    /// Without its first token.
    Nodes pattern;
    Nodes replacement;
  };

  Tree storage;
  llvm::StringMap<std::vector<ParsedRule>> rulesByHead;
};

} // namespace heddle::input

#endif // HEDDLE_LIB_INPUT_UPGRADE_RULESET_H
