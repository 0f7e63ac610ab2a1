// Matches and instantiates the patterns that Rules.cpp is written in.

#include "Pattern.h"

#include "Types.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace heddle::input {

/// The variable that `element` names, or nothing if it is a literal.
static StringRef getVariable(const Token &element) {
  StringRef text = element.unquoted();
  bool isTypeOrNumber =
      element.kind == Token::Type || element.kind == Token::Attribute;
  if (text.starts_with("$") || element.kind == Token::Value ||
      (isTypeOrNumber && text.size() == 2))
    return text.rtrim('.');
  return {};
}

/// How many of `nodes` a variable other than a `$name...` takes, or 0.
static size_t measure(const Token &variable, NodeRange nodes) {
  if (nodes.empty())
    return 0;
  switch (variable.kind) {
  case Token::Type:
    return measureType(nodes);
  case Token::Attribute:
    return nodes[0].kind == Token::Number;
  case Token::Word:
    return !variable.is("$attrs") || nodes[0].is("{");
  default:
    return nodes[0].kind == variable.kind;
  }
}

Match::Match(Tree &tree, const Node &head, Statement *statement)
    : tree(tree), head(head), statement(statement) {
  bind("$head", Nodes{head});
}

NodeRange Match::operator[](StringRef variable) const {
  auto binding = bindings.find(variable);
  return binding == bindings.end() ? NodeRange() : NodeRange(binding->second);
}

void Match::bind(StringRef variable, Nodes nodes) {
  bindings[variable] = std::move(nodes);
}

void Match::bind(StringRef variable, const Twine &text) {
  bind(variable, tree.create(text, head));
}

Nodes Match::build(const Twine &text, ArrayRef<NodeRange> arguments) {
  Match scratch(tree, head, statement);
  for (auto [index, argument] : enumerate(arguments))
    scratch.bind("$" + std::to_string(index), argument.vec());
  return scratch.instantiate(tree.create(text, head));
}

void Match::appendItem(Nodes &list, NodeRange item) {
  append_range(list, build(list.empty() ? "$0" : ", $0", {item}));
}

bool Match::consumeElement(const Node &element, NodeRange &nodes) {
  if (StringRef variable = getVariable(element); !variable.empty()) {
    size_t size = measure(element, nodes);
    if (size == 0 && !element.is("$attrs"))
      return false;
    Nodes bound = nodes.take_front(size).vec();
    if (element.kind == Token::String) {
      bound[0].text = bound[0].unquoted();
      bound[0].kind = Token::Word;
    }
    bind(variable, std::move(bound));
    nodes = nodes.drop_front(size);
    return true;
  }

  if (nodes.empty() || !nodes[0].is(element.text) ||
      bool(nodes[0].group) != bool(element.group))
    return false;
  const Node &node = nodes[0];
  literals.push_back(node);
  if (element.group) {
    NodeRange contents = node.group->nodes;
    if (node.group->close.text.empty() ||
        !consume(element.group->nodes, contents) || !contents.empty())
      return false;
    literals.push_back(node.group->close);
  }
  nodes = nodes.drop_front();
  return true;
}

bool Match::consume(NodeRange pattern, NodeRange &nodes) {
  while (!pattern.empty()) {
    const Node &element = pattern.consume_front();
    if (element.is("~")) {
      StringRef excluded = pattern.consume_front().text;
      if (!nodes.empty() && nodes[0].is(excluded))
        return false;
    } else if (element.text.ends_with("...")) {
      NodeRange run = nodes.take_until([&](const Node &node) {
        return !pattern.empty() && node.is(pattern[0].text);
      });
      bind(getVariable(element), run.vec());
      nodes = nodes.drop_front(run.size());
    } else if (!consumeElement(element, nodes)) {
      return false;
    }
  }
  return true;
}

Token Match::instantiateLiteral(Token literal) {
  literal.source = head.source;
  auto *same = find_if(literals, [&](Token &t) { return t.is(literal.text); });
  if (same == literals.end())
    return literal;
  literal.source = same->source;
  if (same->startsLine())
    literal.space = same->space;
  literals.erase(same);
  return literal;
}

Nodes Match::instantiate(NodeRange replacement) {
  Nodes result;
  for (const Node &element : replacement) {
    StringRef variable = getVariable(element);
    if (variable.empty()) {
      Node node{instantiateLiteral(element)};
      if (element.group) {
        Nodes contents = instantiate(element.group->nodes);
        node.group = tree.createGroup(std::move(contents),
                                      instantiateLiteral(element.group->close));
      }
      result.push_back(node);
      continue;
    }

    if (element.kind == Token::Value && !bindings.contains(variable))
      bind(variable, tree.createName(variable));
    size_t first = result.size();
    append_range(result, (*this)[variable]);
    if (first < result.size() && !result[first].startsLine())
      result[first].space = element.space;
  }
  return result;
}

} // namespace heddle::input
