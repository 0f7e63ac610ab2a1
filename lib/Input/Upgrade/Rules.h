// Old syntax that takes more than a new name.

#ifndef HEDDLE_LIB_INPUT_UPGRADE_RULES_H
#define HEDDLE_LIB_INPUT_UPGRADE_RULES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace heddle::input {

class Match;

struct Rule {
  /// In the language of Pattern.h. It starts with a literal token, or several
  /// joined by `|`. Whatever follows the matched text is kept.
  llvm::StringRef pattern;
  /// For an op, `;` ends each op that is to be inserted before it.
  llvm::StringRef replacement;
  /// Binds more variables, or returns false to reject the match.
  bool (*hook)(Match &) = nullptr;
  /// If set, the rule applies only to ops directly inside this one.
  llvm::StringRef parent = {};
};

/// Tried in order on each op, once it has its new name. A rule sees the result
/// of those before it.
llvm::ArrayRef<Rule> getOpRules();

/// Rules for types and attributes, tried at each token once the ops are done.
/// Only the first that matches applies.
llvm::ArrayRef<Rule> getPhraseRules();

} // namespace heddle::input

#endif // HEDDLE_LIB_INPUT_UPGRADE_RULES_H
