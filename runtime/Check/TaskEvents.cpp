// Carries what host threads have waited for through the async dialect's
// objects.

#include "Check/Checker.h"

#include <utility>

using namespace heddle;
using namespace heddle::runtime::check;

namespace {
struct AsyncObject {
  Clock clock;
  /// Of a group. They may outlive their own addresses.
  std::vector<std::shared_ptr<AsyncObject>> members;
};
} // namespace

void heddleCheckTask(abi::TaskEvent event, const void *address,
                     const void *member) {
  // Never destroyed, since tasks may outlive main.
  static auto &objects =
      *new std::unordered_map<const void *, std::shared_ptr<AsyncObject>>;
  std::lock_guard lock(checker->mutex);
  std::shared_ptr<AsyncObject> &object = objects[address];
  if (!object || event == abi::Create)
    object = std::make_shared<AsyncObject>();

  switch (event) {
  case abi::Create:
    return;
  case abi::Publish:
    object->clock = checker->renewHost();
    return;
  case abi::Resume:
    checker->renewHost() = object->clock;
    return;
  case abi::Await:
    for (const auto &each : std::exchange(object->members, {}))
      object->clock.join(each->clock);
    checker->renewHost().join(object->clock);
    return;
  case abi::AddToGroup:
    if (auto found = objects.find(member); found != objects.end())
      object->members.push_back(found->second);
    return;
  }
}
