// Hooks for the vector dialect, and for the reduction kinds that gpu shares.

#include "Hooks.h"

#include "Pattern.h"
#include "Types.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace heddle::input {

static bool isFloat(StringRef type) {
  return type.starts_with("f") || type.starts_with("bf");
}

static bool bindKind(Match &match, StringRef integerSuffix) {
  Node kind = match["$kind"][0];
  StringRef stem = kind.text;
  bool isFloatKind = stem.consume_back("f");
  if (stem != "min" && stem != "max")
    return false;
  std::string element = getElementType(match["!t"], match.tree);
  StringRef suffix = integerSuffix;
  if (isFloatKind || isFloat(element))
    suffix = "numf";
  else if (StringRef(element).starts_with("ui"))
    suffix = "ui";
  kind.text = match.tree.save(stem + suffix);
  match.bind("$kind", Nodes{kind});
  return true;
}

bool bindUnsignedKind(Match &match) { return bindKind(match, "ui"); }
bool bindSignedKind(Match &match) { return bindKind(match, "si"); }

bool bindIdentity(Match &match) {
  const Node &kind = match["$kind"][0];
  bool hasFloats = isFloat(getElementType(match["!r"], match.tree));
  std::string value;
  if (kind.is("add") || kind.is("or") || kind.is("xor"))
    value = hasFloats ? "-0.0" : "0";
  else if (kind.is("mul"))
    value = hasFloats ? "1.0" : "1";
  else if (kind.is("and"))
    value = "-1";
  else
    return false;
  bool isVector = ShapedType::parse(match["!r"], match.tree).has_value();
  match.bind("$identity", isVector ? "dense<" + value + ">" : value);
  return true;
}

bool bindElementType(Match &match) {
  match.bind("!e", getElementType(match["!t"], match.tree));
  return true;
}

bool bindExtractedType(Match &match) {
  std::optional<ShapedType> type = ShapedType::parse(match["!t"], match.tree);
  size_t numIndices = splitAt(match["$position"]).size();
  if (!type)
    return false;
  // With too many indices, the verifier has the better message.
  auto &sizes = type->sizes;
  sizes.erase(sizes.begin(),
              sizes.begin() + std::min(numIndices, sizes.size()));
  match.bind("!r", sizes.empty() ? type->element : type->str());
  return true;
}

bool dropPositionTypes(Match &match) {
  Nodes position;
  bool hadTypes = false;
  for (NodeRange index : splitAt(match["$position"])) {
    bool isTyped =
        index.size() == 3 && index[0].kind == Token::Number && index[1].is(":");
    match.appendItem(position, isTyped ? index.take_front() : index);
    hadTypes |= isTyped;
  }
  match.bind("$position", std::move(position));
  return hadTypes;
}

bool negateValues(Match &match) {
  Nodes values = match["$values"].vec();
  for (Node &value : values)
    if (value.is("true") || value.is("false"))
      value.text = value.is("true") ? "false" : "true";
  match.bind("$values", std::move(values));
  return true;
}

} // namespace heddle::input
