// Prints a rewritten tree, keeping every comment and each token's origin.

#include "Printer.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace heddle::input {

size_t UpgradedText::getOriginalOffset(size_t offset) const {
  auto next = partition_point(
      spans, [&](const Span &span) { return span.offset <= offset; });
  if (next == spans.begin())
    return 0;
  const Span &span = next[-1];
  // MLIR reports a missing token at the end of the one before it.
  size_t within = offset - span.offset;
  if (within >= span.size)
    return span.originalOffset + span.originalSize;
  return span.originalOffset + std::min(within, span.originalSize);
}

static bool hasComment(StringRef space) { return space.contains("//"); }

UpgradedText print(const Group &root, StringRef original) {
  auto forEachOutputToken = [&](function_ref<void(const Token &)> visit) {
    forEachToken(root.nodes, visit);
    visit(root.close);
  };

  DenseSet<const char *> unprinted;
  forEachOutputToken([&](const Token &token) {
    if (hasComment(token.space))
      unprinted.insert(token.space.data());
  });

  // The comments of tokens that a rule dropped move to the next line break.
  std::deque<StringRef> orphans;
  for (StringRef rest = original; !rest.empty();) {
    StringRef space = takeToken(rest).space;
    if (hasComment(space) && !unprinted.contains(space.begin()))
      orphans.push_back(space.rtrim());
  }

  UpgradedText result;
  forEachOutputToken([&](const Token &token) {
    bool endsLine = token.startsLine() || token.kind == Token::End;
    while (endsLine && !orphans.empty() &&
           orphans.front().data() < token.source.data()) {
      result.text += orphans.front();
      orphans.pop_front();
    }

    // A token that a rule repeats brings its comment only once.
    bool isRepeat =
        hasComment(token.space) && !unprinted.erase(token.space.data());
    result.text +=
        isRepeat ? token.space.substr(token.space.rfind('\n')) : token.space;

    result.spans.push_back({result.text.size(), token.text.size(),
                            size_t(token.source.data() - original.data()),
                            token.source.size()});
    result.text += token.text;
  });
  return result;
}

} // namespace heddle::input
