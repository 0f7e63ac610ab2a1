// Hooks for the gpu dialect and its SPIR-V attributes.

#include "Hooks.h"

#include "Pattern.h"
#include "Statement.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace heddle::input {

/// The grid and block sizes, which every launch starts with.
static constexpr size_t kNumLaunchSizes = 6;

bool bindModuleName(Match &match) {
  match.bind("$name", match.tree.createName("@kernels"));
  return true;
}

static bool takeUnitAttribute(Match &match, StringRef name) {
  Nodes kept;
  bool found = false;
  for (NodeRange entry : splitAt(match["$entries"])) {
    if (!entry.empty() && entry[0].is(name))
      found = true;
    else
      match.appendItem(kept, entry);
  }
  match.bind("$entries", std::move(kept));
  return found;
}

bool takeKernelModuleAttribute(Match &match) {
  return takeUnitAttribute(match, "gpu.kernel_module");
}

bool takeKernelAttribute(Match &match) {
  return takeUnitAttribute(match, "gpu.kernel");
}

bool inlineLaunchArguments(Match &match) {
  StringMap<Node> operands;
  for (NodeRange argument : splitAt(match["$arguments"])) {
    if (argument.size() != 3 || !argument[1].is("="))
      return false;
    operands[argument[0].text] = argument[2];
  }

  Nodes rest = match["$rest"].drop_until(isRegion).vec();
  forEachList(rest, [&](Nodes &list) {
    for (Node &node : list) {
      auto operand = operands.find(node.text);
      if (operand != operands.end())
        node.text = operand->second.text;
    }
  });
  match.bind("$rest", std::move(rest));
  return true;
}

/// The operand segment sizes among `entries`, in either old spelling.
static SmallVector<StringRef> getSegmentSizes(NodeRange entries) {
  NodeRange value = lookupEntry(entries, "operand_segment_sizes");
  SmallVector<StringRef> sizes;
  forEachToken(value.take_front(2), [&](const Token &token) {
    if (token.kind == Token::Number)
      sizes.push_back(token.text);
  });
  return sizes;
}

bool bindLaunchSegments(Match &match) {
  NodeRange entries = getContents(match["$attrs"]);
  if (!lookupEntry(entries, "operandSegmentSizes").empty())
    return false;
  // Async dependencies come before the sizes, and shared memory after them.
  SmallVector<StringRef> sizes = getSegmentSizes(entries);
  size_t numOperands = splitAt(match["$operands"]).size(), numTokens = 0;
  if (sizes.size() == kNumLaunchSizes + 2)
    sizes[0].getAsInteger(10, numTokens);
  if (numOperands < numTokens + kNumLaunchSizes || match["$body"][0].is("<"))
    return false;

  Nodes kept =
      match.build("operandSegmentSizes = array<i32: " + Twine(numTokens) +
                  ", 1, 1, 1, 1, 1, 1, 0, 0, 0, " +
                  Twine(numOperands - numTokens - kNumLaunchSizes) + ">");
  for (NodeRange entry : splitAt(entries))
    if (!entry.empty() && !entry[0].is("operand_segment_sizes"))
      match.appendItem(kept, entry);
  match.bind("$entries", std::move(kept));
  return true;
}

bool bindKernelAndArguments(Match &match) {
  NodeRange entries = match["$entries"];
  Nodes kernel = lookupEntry(entries, "kernel").vec();
  SmallVector<StringRef> sizes = getSegmentSizes(entries);
  if (kernel.empty() || (!sizes.empty() && sizes[0] != "0") ||
      !lookupEntry(entries, "operandSegmentSizes").empty())
    return false;
  if (NodeRange module = lookupEntry(entries, "kernel_module");
      !module.empty()) {
    if (kernel[0].kind == Token::String)
      kernel[0].text = match.tree.save("@" + kernel[0].text);
    kernel = match.build("$0::$1", {module, kernel});
  }
  match.bind("$kernel", std::move(kernel));

  // `$operands` starts with a comma, and so with an empty item.
  SmallVector<NodeRange> operands = splitAt(match["$operands"]);
  SmallVector<NodeRange> types = splitAt(match["$types"]);
  if (types.size() !=
      kNumLaunchSizes + std::max<size_t>(operands.size(), 1) - 1)
    return false;
  bool hasSharedMemory =
      sizes.size() == kNumLaunchSizes + 3 && sizes[kNumLaunchSizes + 1] == "1";
  Nodes clauses, arguments;
  for (size_t at = 1; at < operands.size(); ++at) {
    if (at == 1 && hasSharedMemory)
      clauses = match.build("dynamic_shared_memory_size $0", {operands[at]});
    else
      match.appendItem(
          arguments, match.build("$0 : $1", {operands[at],
                                             types[kNumLaunchSizes + at - 1]}));
  }
  if (!arguments.empty())
    append_range(clauses, match.build(" args($0)", {arguments}));
  match.bind("$args", std::move(clauses));
  return true;
}

bool bindRotateLiterals(Match &match) {
  for (auto [value, literal] : {std::pair("%offset", "#o"), {"%width", "#w"}}) {
    auto constant = match.tree.constants.find(match[value][0].text);
    if (constant == match.tree.constants.end())
      return false;
    match.bind(literal, constant->second.literal);
  }
  // The first version of the op had no `valid` result.
  Nodes &results = match.statement->results;
  if (results.size() == 2) {
    Nodes valid = match.build(", %valid");
    results.insert(results.begin() + 1, valid.begin(), valid.end());
  }
  return true;
}

bool isIndexPhase(Match &match) {
  return match.tree.constants.lookup(match["%phase"][0].text).type == "index";
}

bool lowercaseKind(Match &match) {
  Node kind = match["$kind"][0];
  kind.text = match.tree.save(kind.text.lower());
  match.bind("$kind", Nodes{kind});
  return true;
}

bool upgradeSpirvFields(Match &match) {
  Nodes fields;
  for (NodeRange entry : splitAt(match["$entries"])) {
    Nodes field = entry.take_until([](auto &n) { return n.is(":"); }).vec();
    if (field.size() < 3)
      return false;
    if (field[0].is("local_size"))
      field[0].text = "workgroup_size";
    // `key = dense<values> : type`
    if (entry.size() > 5 && field[2].is("dense")) {
      match.bind("$values", getContents(entry[3]).vec());
      match.bind("!t", entry.drop_front(5).vec());
      if (match["$values"].size() != 1 || !expandDenseValues(match))
        return false;
      field = match.build("$0 = [$1]", {field[0], match["$values"]});
    }
    match.appendItem(fields, field);
  }
  match.bind("$entries", std::move(fields));
  return true;
}

} // namespace heddle::input
