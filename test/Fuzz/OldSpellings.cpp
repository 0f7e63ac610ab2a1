// A libFuzzer target for the reader of old spellings.

#include "Input/Nesting.h"
#include "Input/Upgrade/Upgrade.h"

using namespace heddle::input;

extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  llvm::StringRef text(data, size);
  std::optional<UpgradedText> upgraded =
      findExcessiveNesting(text) ? std::nullopt : upgradeText(text);
  // An error anywhere in the new text must have a place in the old.
  for (size_t at = 0; upgraded && at <= upgraded->text.size(); ++at)
    if (upgraded->getOriginalOffset(at) > size)
      std::abort();
  return 0;
}
