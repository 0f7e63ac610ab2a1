// Walks a program and applies the rename and rule tables.

#include "Upgrade.h"

#include "Layouts.h"
#include "Printer.h"
#include "Renames.h"
#include "RuleSet.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace heddle::input {
namespace {

class Upgrader {
public:
  std::optional<UpgradedText> run(StringRef text);

private:
  void upgradeRegion(Nodes &region, const Token &parent);
  void upgradeNestedRegions(NodeRange nodes, const Token &parent);
  void upgradeOp(Statement &op, const Token &parent, Nodes &output);
  void recordAlias(const Statement &definition);
  void renameSpirvPrefix(Nodes &list);
  void upgradePhrases(Nodes &list);

  Tree tree;
  const RuleSet opRules{getOpRules()};
  const RuleSet phraseRules{getPhraseRules()};
};

} // namespace

static void rename(Node &name, Tree &tree) {
  StringRef modern = getModernName(name.unquoted());
  name.text =
      name.kind == Token::String ? tree.save("\"" + modern + "\"") : modern;
}

/// Directly inside a `func.func`, today's parser supplies `func.` itself.
static void restoreShortName(Node &name, const Token &parent) {
  if (parent.is("func.func") && name.text == ("func." + name.source).str())
    name.text = name.source;
}

/// Appends to `output` the ops that rules insert before `op`. Leaves `op`
/// without a body if a rule deletes it.
void Upgrader::upgradeOp(Statement &op, const Token &parent, Nodes &output) {
  rename(op.body[0], tree);
  const Rule *last = nullptr;
  while (auto rewrite =
             opRules.apply(op.body, tree, last, &op, parent.unquoted())) {
    last = rewrite->rule;
    SmallVector<NodeRange> ops = splitAt(rewrite->replacement, ";");
    Nodes body;
    if (!ops.empty()) {
      body = ops.pop_back_val().vec();
      for (NodeRange inserted : ops) {
        if (inserted.empty())
          continue;
        append_range(output, inserted);
        output[output.size() - inserted.size()].space = op.front().space;
        op.front().space = getLineBreak(op.front());
      }
      body[0].space = op.body[0].space;
    }
    append_range(body, drop_begin(op.body, rewrite->size));
    op.body = std::move(body);
    if (op.body.empty())
      return;
  }
  restoreShortName(op.body[0], parent);
}

void Upgrader::recordAlias(const Statement &definition) {
  NodeRange body = definition.body;
  if (body[0].is("type"))
    body = body.drop_front();
  tree.defineAlias(definition.results[0].text, body);
}

void Upgrader::upgradeRegion(Nodes &region, const Token &parent) {
  Nodes output;
  SmallVector<StringRef> constants;
  for (Statement &statement : splitStatements(region)) {
    if (!statement.results.empty() && statement.front().kind != Token::Value) {
      recordAlias(statement);
      statement.appendTo(output);
      continue;
    }

    upgradeOp(statement, parent, output);
    NodeRange body = statement.body;
    if (statement.results.size() == 2 && body.size() > 3 &&
        body[0].is("arith.constant") && body[1].kind == Token::Number) {
      constants.push_back(statement.results[0].text);
      tree.constants[constants.back()] = {body[1].text, body[3].text};
    }
    if (!body.empty())
      upgradeNestedRegions(body, body[0]);
    statement.appendTo(output);
  }
  for (StringRef name : constants)
    tree.constants.erase(name);
  region = std::move(output);
}

void Upgrader::upgradeNestedRegions(NodeRange nodes, const Token &parent) {
  for (const Node &node : nodes) {
    if (isRegion(node))
      upgradeRegion(node.group->nodes, parent);
    else if (node.is("(")) // The generic form: `({...}, {...})`.
      upgradeNestedRegions(node.group->nodes, parent);
  }
}

void Upgrader::renameSpirvPrefix(Nodes &list) {
  for (Node &node : list) {
    StringRef name = node.text.ltrim("#!");
    StringRef sigil = node.text.drop_back(name.size());
    if (name.consume_front("spv."))
      node.text = tree.save(sigil + "spirv." + name);
  }
}

void Upgrader::upgradePhrases(Nodes &list) {
  Nodes output;
  for (NodeRange rest = list; !rest.empty();) {
    if (auto rewrite = phraseRules.apply(rest, tree)) {
      append_range(output, rewrite->replacement);
      rest = rest.drop_front(rewrite->size);
    } else {
      output.push_back(rest.consume_front());
    }
  }
  list = std::move(output);
}

std::optional<UpgradedText> Upgrader::run(StringRef text) {
  Group root = tree.parse(text);
  std::string before = spell(root.nodes);
  upgradeRegion(root.nodes, Token());
  forEachList(root.nodes, [&](Nodes &list) {
    renameSpirvPrefix(list);
    upgradePhrases(list);
  });
  bool hadOldSyntax = spell(root.nodes) != before;
  upgradeLayouts(root.nodes, tree);
  if (!hadOldSyntax && spell(root.nodes) == before)
    return std::nullopt;

  UpgradedText upgraded = print(root, text);
  upgraded.hadOldSyntax = hadOldSyntax;
  return upgraded;
}

std::optional<UpgradedText> upgradeText(StringRef text) {
  return Upgrader().run(text);
}

} // namespace heddle::input
