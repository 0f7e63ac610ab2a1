// Hooks for the linalg dialect, and for the reshapes that moved out of it.

#include "Hooks.h"

#include "Pattern.h"
#include "Statement.h"
#include "Types.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace heddle::input {

bool isShaped(Match &match) {
  std::optional<ShapedType> type = ShapedType::parse(match["!t"], match.tree);
  return type && type->keyword != "vector";
}

bool lacksPermutation(Match &match) {
  NodeRange entries = getContents(match["$attrs"]);
  return lookupEntry(entries, "inputPermutation").empty() &&
         lookupEntry(entries, "outputPermutation").empty();
}

static NodeRange lookupTrait(Match &match, StringRef key) {
  return lookupEntry(getContents(match.tree.resolve(match["$trait"])), key);
}

static std::optional<size_t> getCount(NodeRange value) {
  size_t count = 0;
  if (value.empty() || !to_integer(value[0].text, count))
    return std::nullopt;
  return count;
}

bool bindInsAndOuts(Match &match) {
  std::optional<size_t> numInputs = getCount(lookupTrait(match, "args_in"));
  if (!numInputs)
    return false;

  Nodes values[2], types[2];
  NodeRange rest = match["$rest"];
  for (auto [index, operand] : enumerate(splitAt(match["$operands"]))) {
    if (index > 0 && (rest.empty() || !rest.consume_front().is(",")))
      return false;
    size_t size = measureType(rest);
    bool isOutput = index >= *numInputs;
    match.appendItem(values[isOutput], operand);
    match.appendItem(types[isOutput], rest.take_front(size));
    rest = rest.drop_front(size);
  }
  if (!values[0].empty())
    match.bind("$ins", match.build("ins($0 : $1)", {values[0], types[0]}));
  match.bind("$outs", match.build("outs($0 : $1)", {values[1], types[1]}));
  match.bind("$rest", rest.vec());
  return true;
}

bool bindIndexOps(Match &match) {
  NodeRange iterators =
      match.tree.resolve(lookupTrait(match, "iterator_types"));
  size_t numLoops = splitAt(getContents(iterators)).size();
  if (match["$body"].empty())
    return false;

  Nodes arguments, indices;
  for (auto [index, argument] : enumerate(splitAt(match["$arguments"]))) {
    if (index >= numLoops || argument.empty()) {
      match.appendItem(arguments, argument);
      continue;
    }
    Nodes op = match.build("$0 = linalg.index " + Twine(index) + " : index",
                           {argument[0]});
    op[0].space = getLineBreak(match["$body"][0]);
    append_range(indices, op);
  }
  match.bind("$arguments", std::move(arguments));
  match.bind("$indices", std::move(indices));
  return true;
}

bool upgradeGenericAttributes(Match &match) {
  NodeRange entries = match["$entries"];
  Nodes upgraded;
  for (NodeRange entry : splitAt(entries)) {
    if (entry.size() != 3 || !entry[0].is("iterator_types")) {
      match.appendItem(upgraded, entry);
      continue;
    }
    Nodes iterators;
    for (NodeRange iterator : splitAt(getContents(entry[2]))) {
      if (iterator.size() != 1 || iterator[0].kind != Token::String)
        return false;
      match.appendItem(iterators, match.build("#linalg.iterator_type<" +
                                              iterator[0].unquoted() + ">"));
    }
    match.appendItem(upgraded, match.build("$0 = [$1]", {entry[0], iterators}));
  }

  std::optional<size_t> numInputs = getCount(lookupEntry(entries, "args_in"));
  std::optional<size_t> numOutputs = getCount(lookupEntry(entries, "args_out"));
  if (numInputs && numOutputs &&
      lookupEntry(entries, "operand_segment_sizes").empty())
    match.appendItem(upgraded, match.build("operandSegmentSizes = array<i32: " +
                                           Twine(*numInputs) + ", " +
                                           Twine(*numOutputs) + ">"));
  match.bind("$entries", std::move(upgraded));
  return true;
}

bool bindReshape(Match &match) {
  std::optional<ShapedType> from = ShapedType::parse(match["!t"], match.tree);
  std::optional<ShapedType> to = ShapedType::parse(match["!r"], match.tree);
  if (!from || !to)
    return false;
  match.bind("$name", from->sizes.size() < to->sizes.size()
                          ? "memref.expand_shape"
                          : "memref.collapse_shape");

  Nodes groups;
  for (NodeRange group : splitAt(match["$groups"])) {
    auto map = AffineMapSyntax::parse(group, match.tree);
    if (!map) {
      match.appendItem(groups, group);
      continue;
    }
    SmallVector<std::string> positions;
    for (NodeRange result : map->results) {
      std::optional<size_t> position = map->findDimension(result);
      if (!position)
        return false;
      positions.push_back(std::to_string(*position));
    }
    match.appendItem(groups, match.build("[" + join(positions, ", ") + "]"));
  }
  match.bind("$groups", std::move(groups));
  return true;
}

bool bindOutputShape(Match &match) {
  std::optional<ShapedType> type = ShapedType::parse(match["!r"], match.tree);
  if (!type)
    return false;

  // A group could have one dynamic size: what the static ones leave over.
  SmallVector<std::string> shape = type->sizes;
  Nodes setup;
  for (auto [index, group] : enumerate(splitAt(match["$groups"]))) {
    std::string *dynamicSize = nullptr;
    uint64_t product = 1;
    for (NodeRange member : splitAt(getContents(group))) {
      std::optional<size_t> position = getCount(member);
      if (!position || *position >= shape.size())
        return false;
      if (uint64_t size = 0; to_integer(shape[*position], size))
        product *= size;
      else
        dynamicSize = &shape[*position];
    }
    if (!dynamicSize)
      continue;
    *dynamicSize = match.tree.createName("%size");
    append_range(setup,
                 match.build("%dim = arith.constant " + Twine(index) +
                                 " : index; %whole = memref.dim $0, %dim : $1;"
                                 "%part = arith.constant " +
                                 Twine(product) +
                                 " : index; $2 = arith.divui %whole, %part : "
                                 "index;",
                             {match["%m"], match["!t"],
                              match.tree.create(*dynamicSize, match.head)}));
  }
  match.bind("$setup", std::move(setup));
  match.bind("$shape", join(shape, ", "));
  return true;
}

} // namespace heddle::input
