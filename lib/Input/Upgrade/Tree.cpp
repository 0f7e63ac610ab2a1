// Tokens grouped by their brackets: all the syntax that the releases share.

#include "Tree.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace heddle::input {

Group Tree::parse(StringRef text) {
  Group root;
  SmallVector<Node> open;
  for (;;) {
    Node node{takeToken(text)};
    if (node.kind == Token::End) {
      root.close = node;
      return root;
    }
    // Any other closer is the `>=` of an affine set, or a typo.
    if (!open.empty() && node.closes(open.back().text[0])) {
      open.pop_back_val().group->close = node;
      continue;
    }

    if (node.kind == Token::Value || node.kind == Token::Symbol)
      names.insert(node.text.split('#').first);
    if (node.kind == Token::Open)
      node.group = createGroup({}, {});
    (open.empty() ? root : *open.back().group).nodes.push_back(node);
    if (node.group)
      open.push_back(node);
  }
}

Nodes Tree::create(const Twine &text, const Token &origin) {
  Nodes nodes = parse(save(text)).nodes;
  forEachList(nodes, [&](Nodes &list) {
    for (Node &node : list) {
      node.source = origin.source;
      if (node.group)
        node.group->close.source = origin.source;
    }
  });
  return nodes;
}

Group *Tree::createGroup(Nodes nodes, const Token &close) {
  groups.push_back({std::move(nodes), close});
  return &groups.back();
}

StringRef Tree::createName(StringRef stem) {
  for (;;) {
    auto [name, isNew] = names.insert((stem + "_" + Twine(nextSuffix++)).str());
    if (isNew)
      return name->getKey();
  }
}

NodeRange Tree::resolve(NodeRange nodes) const {
  auto alias = nodes.size() == 1 ? aliases.find(nodes[0].text) : aliases.end();
  return alias == aliases.end() ? nodes : alias->second;
}

void Tree::defineAlias(StringRef name, NodeRange definition) {
  NodeRange resolved = resolve(definition);
  aliases[name] = createGroup(resolved.vec(), {})->nodes;
}

void forEachToken(NodeRange nodes, function_ref<void(const Token &)> visit) {
  for (const Node &node : nodes) {
    visit(node);
    if (!node.group)
      continue;
    forEachToken(node.group->nodes, visit);
    if (!node.group->close.text.empty())
      visit(node.group->close);
  }
}

void forEachList(Nodes &nodes, function_ref<void(Nodes &)> visit) {
  for (Node &node : nodes)
    if (node.group)
      forEachList(node.group->nodes, visit);
  visit(nodes);
}

std::string spell(NodeRange nodes) {
  std::string text;
  forEachToken(nodes, [&](const Token &token) { text += token.text; });
  return text;
}

SmallVector<NodeRange> splitAt(NodeRange nodes, StringRef separator) {
  SmallVector<NodeRange> parts;
  while (!nodes.empty()) {
    parts.push_back(
        nodes.take_until([&](const Node &node) { return node.is(separator); }));
    nodes = nodes.drop_front(std::min(parts.back().size() + 1, nodes.size()));
  }
  return parts;
}

NodeRange getContents(NodeRange nodes) {
  if (nodes.size() != 1 || !nodes[0].group)
    return {};
  return nodes[0].group->nodes;
}

NodeRange lookupEntry(NodeRange entries, StringRef key) {
  for (NodeRange entry : splitAt(entries))
    if (entry.size() > 2 && entry[0].unquoted() == key)
      return entry.drop_front(2);
  return {};
}

} // namespace heddle::input
