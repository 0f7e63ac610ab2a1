// Finds where each op starts in a region, without knowing the ops' syntax.

#include "Statement.h"

#include "Renames.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace heddle::input {

void Statement::appendTo(Nodes &nodes) const {
  append_range(nodes, results);
  append_range(nodes, body);
}

/// The length of the `%a, %b:2 =` or `#alias =` that ends `nodes`, or 0.
static size_t countResults(NodeRange nodes) {
  if (nodes.size() < 2 || !nodes.back().is("="))
    return 0;
  size_t start = nodes.size() - 1;
  Token::Kind kind = nodes[start - 1].kind;
  if (kind == Token::Attribute || kind == Token::Type) {
    // Unless it is the type in `memref.global @g : !t = dense<0>`.
    return start >= 2 && nodes[start - 2].is(":") ? 0 : 2;
  }

  size_t count = 0;
  for (;;) {
    if (start >= 3 && nodes[start - 2].is(":") &&
        nodes[start - 1].kind == Token::Number)
      start -= 2;
    if (start == 0 || nodes[start - 1].kind != Token::Value)
      return count;
    count = nodes.size() - (start - 1);
    if (start < 2 || !nodes[start - 2].is(","))
      return count;
    start -= 2;
  }
}

/// Whether `region[at]` is the first node after a statement's results.
static bool startsBody(NodeRange region, size_t at, size_t numResults) {
  auto isAt = [&](size_t index, StringRef text) {
    return index < region.size() && region[index].is(text);
  };
  const Node &node = region[at];
  if (numResults && region[at - numResults].kind != Token::Value)
    return true;
  if (node.kind == Token::Block)
    return isAt(at + 1, ":") || (isAt(at + 1, "(") && isAt(at + 2, ":"));
  if (node.kind == Token::String)
    return isAt(at + 1, "(");
  if (node.kind != Token::Word)
    return false;
  if (node.text.contains('.') || (node.is("module") && !isAt(at + 1, "(")) ||
      (numResults && region[at - numResults].startsLine()))
    return true;

  // Old names double as keywords: `gpu.shuffle xor`, `memref.global constant`.
  if (getModernName(node.text) == node.text || isAt(at + 1, ":"))
    return false;
  if (numResults || isOldStatementName(node.text))
    return true;
  return node.startsLine() &&
         !(at >= 2 && isAt(at - 2, "=") && region[at - 1].text.contains('.'));
}

std::vector<Statement> splitStatements(NodeRange region) {
  std::vector<Statement> statements;
  size_t start = 0, body = 0;
  auto endStatement = [&](size_t end) {
    if (end > body)
      statements.push_back({region.slice(start, body - start).vec(),
                            region.slice(body, end - body).vec()});
  };
  for (size_t at = 1; at < region.size(); ++at) {
    // The previous statement keeps at least its name.
    size_t first = body == 0 ? 0 : body + 1;
    size_t numResults = countResults(region.slice(first, at - first));
    if (!startsBody(region, at, numResults))
      continue;
    endStatement(at - numResults);
    start = at - numResults;
    body = at;
  }
  endStatement(region.size());
  return statements;
}

bool isRegion(const Node &node) {
  if (!node.is("{"))
    return false;
  NodeRange nodes = node.group->nodes;
  // `{return}` is one, but the unit attribute `{transpose}` is not.
  if (nodes.size() == 1)
    return nodes[0].text.contains('.') || isOldStatementName(nodes[0].text);
  return nodes.empty() || nodes[0].kind == Token::Value ||
         !(nodes[1].is("=") || nodes[1].is(","));
}

StringRef getLineBreak(const Token &token) {
  return token.startsLine() ? token.space.substr(token.space.rfind('\n')) : " ";
}

} // namespace heddle::input
