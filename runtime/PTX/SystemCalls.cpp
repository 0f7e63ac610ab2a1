// PTX's vprintf and __assertfail, on the reference engine.

#include "Diagnostics.h"
#include "heddle/Runtime/PtxAbi.h"

#include <cstdio>
#include <cstring>
#include <string>

using namespace heddle;
using namespace heddle::runtime;

namespace {
/// Each argument is aligned to its own size.
class ArgumentReader {
public:
  explicit ArgumentReader(const void *buffer)
      : buffer(static_cast<const char *>(buffer)) {}

  template <typename T>
  T next() {
    offset += -offset % sizeof(T);
    T value;
    std::memcpy(&value, buffer + offset, sizeof(T));
    offset += sizeof(T);
    return value;
  }

private:
  const char *buffer;
  size_t offset = 0;
};
} // namespace

/// Prints the conversion at `text` and returns its length. It takes only what
/// the CUDA programming guide lists.
static size_t printConversion(const char *where, const char *text,
                              ArgumentReader &reader) {
  const char *end = text + 1 + std::strspn(text + 1, "#0+- ");
  std::string format(text, end);
  if (*end == '*') {
    format += std::to_string(reader.next<int32_t>());
    ++end;
  }
  const char *rest = end;
  end += std::strspn(end, "0123456789.");
  bool isWide = *end == 'l';
  end += isWide ? 1 + (end[1] == 'l') : *end == 'h';
  format.append(rest, end + 1);
  if (*end == '%')
    std::putchar('%');
  else if (*end && std::strchr("eEfgGaA", *end))
    std::printf(format.c_str(), reader.next<double>());
  else if (!*end || !std::strchr("cdiouxXp", *end))
    fail(where, "CUDA's printf does not know '%s'", format.c_str());
  else if (isWide || *end == 'p')
    std::printf(format.c_str(), reader.next<int64_t>());
  else
    std::printf(format.c_str(), reader.next<int32_t>());
  return end + 1 - text;
}

int32_t heddlePtxPrintf(const char *where, int32_t site, const char *format,
                        const void *arguments) {
  heddleSync(site, abi::SubgroupScope);
  ArgumentReader reader(arguments);
  flockfile(stdout);
  while (*format) {
    if (*format == '%')
      format += printConversion(where, format, reader);
    else
      std::putchar(*format++);
  }
  funlockfile(stdout);
  return 0;
}

void heddlePtxAssertFail(const char *where, int32_t site, const char *message,
                         const char *file, uint32_t line,
                         const char *function) {
  std::string origin = file + (":" + std::to_string(line) + ": ") + function;
  const abi::Context &at = *heddleContext();
  heddleAssertFailed(where, origin.c_str(), message, at.blockId[0],
                     at.blockId[1], at.blockId[2], at.threadId[0],
                     at.threadId[1], at.threadId[2]);
  heddleSync(site, abi::SubgroupScope);
  heddleAssertExit();
}
