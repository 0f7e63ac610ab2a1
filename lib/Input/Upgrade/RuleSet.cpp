// Finds the rule of a table that applies to a piece of text.

#include "RuleSet.h"

#include "Pattern.h"

using namespace llvm;

namespace heddle::input {

RuleSet::RuleSet(ArrayRef<Rule> table) {
  for (const Rule &rule : table) {
    Nodes pattern = storage.parse(rule.pattern).nodes;
    size_t lastHead = 0;
    while (lastHead + 1 < pattern.size() && pattern[lastHead + 1].is("|"))
      lastHead += 2;
    ParsedRule parsed{&rule, NodeRange(pattern).drop_front(lastHead + 1).vec(),
                      storage.parse(rule.replacement).nodes};
    for (size_t head = 0; head <= lastHead; head += 2)
      rulesByHead[pattern[head].text].push_back(parsed);
  }
}

std::optional<RuleSet::Rewrite> RuleSet::apply(NodeRange nodes, Tree &tree,
                                               const Rule *after,
                                               Statement *statement,
                                               StringRef parent) const {
  auto candidates = rulesByHead.find(nodes[0].text);
  if (candidates == rulesByHead.end())
    return std::nullopt;

  for (const auto &[rule, pattern, replacement] : candidates->second) {
    if ((after && rule <= after) ||
        (!rule->parent.empty() && rule->parent != parent))
      continue;
    Match match(tree, nodes[0], statement);
    NodeRange rest = nodes.drop_front();
    if (!match.consume(pattern, rest) || (rule->hook && !rule->hook(match)))
      continue;
    Nodes result = match.instantiate(replacement);
    if (!result.empty())
      result[0].space = nodes[0].space;
    return Rewrite{rule, std::move(result), nodes.size() - rest.size()};
  }
  return std::nullopt;
}

} // namespace heddle::input
