// Reads the little that rules need to know about a type.

#include "Types.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace heddle::input {

size_t measureType(NodeRange nodes) {
  if (nodes.empty() ||
      (nodes[0].kind != Token::Word && nodes[0].kind != Token::Type))
    return 0;
  return nodes.size() > 1 && nodes[1].is("<") ? 2 : 1;
}

std::optional<ShapedType> ShapedType::parse(NodeRange type, const Tree &tree) {
  type = tree.resolve(type);
  if (measureType(type) != 2 ||
      !(type[0].is("memref") || type[0].is("tensor") || type[0].is("vector")))
    return std::nullopt;
  SmallVector<NodeRange> parameters = splitAt(getContents(type[1]));
  if (parameters.empty())
    return std::nullopt;

  // Tokens do not end where the sizes do: `?`, `x4xf32`.
  std::string text = spell(parameters[0]);
  StringRef rest = text;
  ShapedType shaped{type[0].text, {}, {}};
  while (!rest.empty() && !isAlpha(rest[0]) && rest[0] != '!') {
    auto [size, after] = rest.split('x');
    shaped.sizes.push_back(size.str());
    rest = after;
  }
  shaped.element = rest;
  return shaped;
}

std::string ShapedType::str() const {
  std::string text = keyword.str() + "<";
  for (const std::string &size : sizes)
    text += size + "x";
  return text + element + ">";
}

std::string getElementType(NodeRange type, const Tree &tree) {
  std::optional<ShapedType> shaped = ShapedType::parse(type, tree);
  return shaped ? shaped->element : spell(tree.resolve(type));
}

std::optional<AffineMapSyntax> AffineMapSyntax::parse(NodeRange map,
                                                      const Tree &tree) {
  map = tree.resolve(map);
  if (map.size() != 2 || !map[0].is("affine_map"))
    return std::nullopt;
  NodeRange parts = getContents(map[1]);
  if (parts.size() < 3)
    return std::nullopt;

  AffineMapSyntax syntax;
  for (const Node &node : getContents(parts.front()))
    if (!node.is(","))
      syntax.dimensions.push_back(node.text);
  syntax.results = splitAt(getContents(parts.back()));
  return syntax;
}

std::optional<size_t>
AffineMapSyntax::findDimension(NodeRange expression) const {
  const StringRef *found = find(dimensions, spell(expression));
  if (found == dimensions.end())
    return std::nullopt;
  return found - dimensions.begin();
}

} // namespace heddle::input
