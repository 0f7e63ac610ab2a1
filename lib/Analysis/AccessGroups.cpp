// Finds the accesses of one thread that can be made as one.

#include "heddle/Analysis/AccessGroups.h"
#include "heddle/Support/Types.h"

#include <set>

using namespace mlir;
using namespace heddle;

static constexpr int64_t kMaxGroupLength = 16;
/// These keep the search linear in the size of the block.
static constexpr size_t kMaxOpenFamilies = 16;
static constexpr size_t kMaxFamilyOps = 256;

namespace {
/// Accesses of one kind whose addresses differ by constants, and which nothing
/// between them keeps apart. Positions count from the first.
struct Family {
  /// Where `access` would go, if it belongs here.
  std::optional<int64_t> place(const Access &access,
                               const LinearForm &address) const {
    const Access &first = members.front().access;
    auto distance = static_cast<int64_t>(
        static_cast<uint64_t>(address.constant) - form.constant);
    int64_t bytes = getByteSize(access.type);
    if (access.isStore != first.isStore || access.type != first.type ||
        address.terms != form.terms || distance % bytes != 0 ||
        !llvm::isInt<8>(distance / bytes))
      return std::nullopt;
    return distance / bytes;
  }

  /// Cuts the family into runs.
  void close(SmallVectorImpl<AccessGroup> &groups) const {
    std::set<int64_t> left;
    for (const AccessGroup::Member &member : members)
      left.insert(member.position);
    while (!left.empty()) {
      int64_t start = *left.begin();
      int64_t length = 1;
      while (length < kMaxGroupLength && left.contains(start + length))
        ++length;
      if (length != 3)
        length = int64_t{1} << llvm::Log2_64(length);
      left.erase(left.begin(), left.lower_bound(start + length));
      AccessGroup group = {{}, length};
      for (auto [access, position] : members)
        if (position >= start && position < start + length)
          group.members.push_back({access, position - start});
      if (length > 1)
        groups.push_back(group);
    }
  }

  LinearForm form;
  SmallVector<AccessGroup::Member> members;
  /// Ops with effects since the first member, which a later load must pass.
  SmallVector<Operation *> passed;
};
} // namespace

SmallVector<AccessGroup, 0>
heddle::findAccessGroups(Block &block,
                         function_ref<bool(const Access &)> test) {
  SmallVector<AccessGroup, 0> groups;
  SmallVector<Family, 0> open;
  auto closeIf = [&](function_ref<bool(Family &)> isDone) {
    llvm::erase_if(open, [&](Family &family) {
      bool done = isDone(family);
      if (done)
        family.close(groups);
      return done;
    });
  };

  for (Operation &op : block) {
    if (isMemoryEffectFree(&op))
      continue;
    // Stores move down, past `op`. Loads move up, past what came before them.
    closeIf([&](Family &family) {
      return family.members.size() + family.passed.size() > kMaxFamilyOps ||
             llvm::any_of(family.members,
                          [&](const AccessGroup::Member &member) {
                            return member.access.isStore &&
                                   conflicts(&op, member.access);
                          });
    });
    std::optional<Access> access = Access::of(&op);
    if (!access || access->isStore)
      for (Family &family : open)
        family.passed.push_back(&op);
    if (!access || !test(*access))
      continue;

    LinearForm address = LinearForm::of(access->pointer);
    closeIf([&](Family &family) {
      return !access->isStore && family.place(*access, address) &&
             llvm::any_of(family.passed, [&](Operation *between) {
               return conflicts(between, *access);
             });
    });
    bool isPlaced = llvm::any_of(open, [&](Family &family) {
      std::optional<int64_t> position = family.place(*access, address);
      if (position)
        family.members.push_back({*access, *position});
      return position.has_value();
    });
    if (isPlaced)
      continue;
    if (open.size() == kMaxOpenFamilies) {
      open.front().close(groups);
      open.erase(open.begin());
    }
    open.push_back({address, {{*access, 0}}, {}});
  }
  closeIf([](Family &) { return true; });
  return groups;
}
