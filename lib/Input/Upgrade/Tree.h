// Tokens grouped by their brackets: all the syntax that the releases share.

#ifndef HEDDLE_LIB_INPUT_UPGRADE_TREE_H
#define HEDDLE_LIB_INPUT_UPGRADE_TREE_H

#include "../Lexer.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/StringSaver.h"

#include <deque>
#include <vector>

namespace heddle::input {

struct Group;

/// A token, or an opening bracket with all that it encloses. Copies share the
/// group, so moving a region costs no more than moving a word.
struct Node : Token {
  Group *group = nullptr;
};

using Nodes = std::vector<Node>;
using NodeRange = llvm::ArrayRef<Node>;

struct Group {
  Nodes nodes;
  /// Has no text if the bracket is never closed.
  Token close;
};

/// Owns the groups and new spellings of one program, and knows its names.
class Tree {
public:
  /// The result is closed by the `End` token, and refers to `text`.
  Group parse(llvm::StringRef text);

  /// Parses new text, which stands for `origin` in diagnostics.
  Nodes create(const llvm::Twine &text, const Token &origin);
  Group *createGroup(Nodes nodes, const Token &close);
  llvm::StringRef save(const llvm::Twine &text) { return strings.save(text); }

  /// Returns a name that starts with `stem` (`%index`) and is not in use.
  llvm::StringRef createName(llvm::StringRef stem);

  /// Returns what `nodes` stand for if they are an alias, else `nodes`.
  NodeRange resolve(NodeRange nodes) const;
  void defineAlias(llvm::StringRef name, NodeRange definition);

  struct Constant {
    llvm::StringRef literal, type;
  };
  /// The scalar `arith.constant` ops that are in scope, by result.
  llvm::StringMap<Constant> constants;

private:
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver strings{allocator};
  std::deque<Group> groups;
  llvm::StringSet<> names;
  unsigned nextSuffix = 0;
  llvm::StringMap<NodeRange> aliases;
};

/// Calls `visit` on every token of `nodes`, brackets included, in order.
void forEachToken(NodeRange nodes,
                  llvm::function_ref<void(const Token &)> visit);

/// Calls `visit` on `nodes` and on each group in them, innermost first.
void forEachList(Nodes &nodes, llvm::function_ref<void(Nodes &)> visit);

/// The text of `nodes`, without space or comments.
std::string spell(NodeRange nodes);

llvm::SmallVector<NodeRange> splitAt(NodeRange nodes,
                                     llvm::StringRef separator = ",");

/// What the brackets enclose if `nodes` are one group, else nothing.
NodeRange getContents(NodeRange nodes);

/// The value of `key` among the entries of a dictionary, or nothing.
NodeRange lookupEntry(NodeRange entries, llvm::StringRef key);

} // namespace heddle::input

#endif // HEDDLE_LIB_INPUT_UPGRADE_TREE_H
