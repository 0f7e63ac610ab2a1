// Hooks for functions, loops, types and attributes.

#include "Hooks.h"

#include "Pattern.h"
#include "Renames.h"
#include "Statement.h"
#include "Types.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace heddle::input {

bool isOldDeclaration(Match &match) {
  if (match.head.source == "func.func")
    return false;
  NodeRange rest = match["$rest"];
  for (size_t at = 1; at < rest.size(); ++at)
    if (rest[at].is("{") && !rest[at - 1].is("attributes"))
      return false;
  return true;
}

bool lacksVisibility(Match &match) {
  return lookupEntry(match["$entries"], "sym_visibility").empty();
}

bool lacksSegmentSizes(Match &match) {
  NodeRange entries = getContents(match["$attrs"]);
  return lookupEntry(entries, "operand_segment_sizes").empty() &&
         lookupEntry(entries, "operandSegmentSizes").empty();
}

bool isSymbolValue(Match &match) {
  return match["$value"][0].kind == Token::Symbol;
}

bool isTensor(Match &match) {
  std::optional<ShapedType> type = ShapedType::parse(match["!t"], match.tree);
  return type && type->keyword == "tensor";
}

bool bindTensorType(Match &match) {
  std::optional<ShapedType> type = ShapedType::parse(match["!t"], match.tree);
  if (!type)
    return false;
  type->keyword = "tensor";
  match.bind("!r", type->str());
  return true;
}

bool bindPointee(Match &match) {
  NodeRange pointer = match.tree.resolve(match["!p"]);
  if (pointer.size() != 2 || !pointer[0].is("!llvm.ptr"))
    return false;
  NodeRange parameters = getContents(pointer[1]);
  Nodes pointee = parameters.take_front(measureType(parameters)).vec();
  if (pointee.empty())
    return false;
  // Inside an LLVM type, others go without their prefix.
  Node &name = pointee[0];
  if (name.is("ptr") || name.is("array") || name.is("struct") ||
      name.is("float") || name.is("double") || name.is("half"))
    name.text = match.tree.save("!llvm." + name.text);
  match.bind("!e", std::move(pointee));
  return true;
}

bool mergeReductions(Match &match) {
  const Node *body = find_if(match["$rest"], isRegion);
  if (body == match["$rest"].end())
    return false;

  Nodes kept, operands, types, regions;
  std::optional<Node> first;
  for (const Statement &statement : splitStatements(body->group->nodes)) {
    // `scf.reduce(%operand) : type {region}`
    NodeRange op = statement.body;
    StringRef name = getModernName(op[0].text);
    size_t typeSize = op.size() > 4 ? measureType(op.drop_front(3)) : 0;
    if (name == "scf.reduce" && op.size() > 3 + typeSize && typeSize &&
        op[2].is(":")) {
      first = first.value_or(op[0]);
      match.appendItem(operands, getContents(op[1]));
      match.appendItem(types, op.slice(3, typeSize));
      match.appendItem(regions, op[3 + typeSize]);
    } else if (!first || name != "scf.yield") {
      statement.appendTo(kept);
    }
  }
  if (!first)
    return false;
  append_range(
      kept, match.build("$0($1 : $2) $3", {*first, operands, types, regions}));
  kept[kept.size() - regions.size() - 2].space = first->space;
  body->group->nodes = std::move(kept);
  return true;
}

bool renameAtomicKinds(Match &match) {
  Nodes kinds = match["$kinds"].vec();
  for (Node &kind : kinds) {
    if (kind.is("\"minf\""))
      kind.text = "\"minimumf\"";
    else if (kind.is("\"maxf\""))
      kind.text = "\"maximumf\"";
  }
  match.bind("$kinds", std::move(kinds));
  return true;
}

bool expandDenseValues(Match &match) {
  // No op has more operand segments, or SPIR-V field more elements.
  constexpr unsigned kMaxSplatSize = 16;
  NodeRange values = match["$values"];
  if (values[0].is("[")) {
    match.bind("$values", getContents(values).vec());
    return true;
  }
  std::optional<ShapedType> type = ShapedType::parse(match["!t"], match.tree);
  unsigned size = 0;
  if (!type || type->sizes.size() != 1 || !to_integer(type->sizes[0], size) ||
      size > kMaxSplatSize)
    return false;
  Nodes list;
  while (size--)
    match.appendItem(list, values);
  match.bind("$values", std::move(list));
  return true;
}

bool renumberDynamicSizes(Match &match) {
  Nodes list;
  for (NodeRange value : splitAt(match["$values"])) {
    if (match.head.is("static_sizes") && spell(value) == "-1")
      match.appendItem(list, match.build(Twine(INT64_MIN)));
    else
      match.appendItem(list, value);
  }
  match.bind("$values", std::move(list));
  return true;
}

} // namespace heddle::input
