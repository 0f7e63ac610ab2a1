// Respells affine-map layouts of memrefs as strided layouts.

#include "Layouts.h"

#include "Types.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace heddle::input {

/// A literal as it is, `?` for a symbol, and nothing for anything else.
static std::optional<std::string> getCoefficient(NodeRange factor) {
  if (factor.size() != 1)
    return std::nullopt;
  if (factor[0].kind == Token::Number)
    return factor[0].text.str();
  if (factor[0].kind == Token::Word)
    return "?";
  return std::nullopt;
}

/// Accepts a sum with one term for each dimension and at most one without,
/// which is how MLIR printed strides.
static std::optional<std::string> getStridedLayout(const AffineMapSyntax &map) {
  if (map.results.size() != 1)
    return std::nullopt;
  SmallVector<std::string> strides(map.dimensions.size());
  std::string offset;
  for (NodeRange term : splitAt(map.results[0], "+")) {
    SmallVector<NodeRange> factors = splitAt(term, "*");
    if (factors.empty() || factors.size() > 2)
      return std::nullopt;
    if (map.findDimension(factors.back()))
      std::swap(factors.front(), factors.back());

    std::optional<size_t> dimension = map.findDimension(factors[0]);
    std::optional<std::string> coefficient;
    if (factors.size() == 1)
      coefficient = dimension ? "1" : getCoefficient(factors[0]);
    else if (dimension && !map.findDimension(factors[1]))
      coefficient = getCoefficient(factors[1]);

    std::string &slot = dimension ? strides[*dimension] : offset;
    if (!coefficient || !slot.empty())
      return std::nullopt;
    slot = *coefficient;
  }

  // `(d0) -> (d0)` is the default layout, which `strided<[1]>` is not.
  bool isIdentity = strides.size() == 1 && strides[0] == "1" && offset.empty();
  if (isIdentity || is_contained(strides, ""))
    return std::nullopt;
  return " strided<[" + join(strides, ", ") + "]" +
         (offset.empty() ? "" : ", offset: " + offset) + ">";
}

static void upgradeLayout(Nodes &parameters, Tree &tree) {
  SmallVector<NodeRange> parts = splitAt(parameters);
  if (parts.size() < 2)
    return;
  std::optional<AffineMapSyntax> map = AffineMapSyntax::parse(parts[1], tree);
  std::optional<std::string> layout =
      map ? getStridedLayout(*map) : std::nullopt;
  if (!layout)
    return;
  Nodes strided = tree.create(*layout, parts[1][0]);
  auto start = parameters.begin() + parts[0].size() + 1;
  parameters.insert(parameters.erase(start, start + parts[1].size()),
                    strided.begin(), strided.end());
}

void upgradeLayouts(Nodes &nodes, Tree &tree) {
  forEachList(nodes, [&](Nodes &list) {
    // The keyword may be glued to the sizes of an outer type: `4xmemref`.
    for (size_t at = 1; at < list.size(); ++at)
      if (list[at].is("<") && list[at - 1].text.ends_with("memref"))
        upgradeLayout(list[at].group->nodes, tree);
  });
}

} // namespace heddle::input
