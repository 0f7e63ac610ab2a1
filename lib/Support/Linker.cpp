// Links ELF files with lld, as a library.

#include "heddle/Support/Linker.h"
#include "heddle/Support/Files.h"

#include "lld/Common/Driver.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/MemoryBuffer.h"

#include <mutex>

LLD_HAS_DRIVER(elf)

using namespace llvm;

Expected<std::string> heddle::linkElf(ArrayRef<std::string> objects,
                                      ArrayRef<std::string> flags) {
  ScratchFolder folder;
  std::vector<std::string> words = {"ld.lld", "--threads=1"};
  for (auto [index, object] : enumerate(objects))
    if (Error error = folder.add(Twine(index) + ".o", object)
                          .moveInto(words.emplace_back()))
      return error;
  append_range(words, flags);
  words.insert(words.end(), {"-o", folder.getPath("output")});

  std::string log;
  raw_string_ostream out(log);
  auto command = map_to_vector(
      words, [](const std::string &word) { return word.c_str(); });
  // It has global state.
  static std::mutex mutex;
  std::lock_guard lock(mutex);
  if (lld::lldMain(command, out, out, {{lld::Gnu, lld::elf::link}}).retCode)
    return createStringError("cannot link: " + StringRef(log).trim());
  auto result = MemoryBuffer::getFile(words.back());
  if (!result)
    return createFileError(words.back(), result.getError());
  return (*result)->getBuffer().str();
}
