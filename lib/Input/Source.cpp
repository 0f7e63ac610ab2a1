// Reads the bytes of a program, and checks their size and encoding.

#include "Source.h"
#include "heddle/Input/Reader.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

std::vector<size_t> heddle::findSectionMarks(StringRef text) {
  std::vector<size_t> marks;
  for (StringRef line : split(text, '\n'))
    if (line.trim() == "// -----")
      marks.push_back(line.data() - text.data());
  return marks;
}

namespace heddle::input {

static constexpr size_t kMaxSourceBytes = size_t{512} << 20;

static Error refuseSize() {
  return createStringError("it is larger than the limit of %zu MiB",
                           kMaxSourceBytes >> 20);
}

/// LLVM's own reading has no limit, for a stream that never ends.
Expected<std::string> readSource(StringRef path) {
  namespace fs = sys::fs;
  Expected<fs::file_t> file =
      path == "-" ? fs::getStdinHandle() : fs::openNativeFileForRead(path);
  if (!file)
    return file.takeError();
  scope_exit close([&] { std::ignore = path == "-" || fs::closeFile(*file); });
  if (fs::file_status status;
      !fs::status(*file, status) && status.getSize() > kMaxSourceBytes)
    return refuseSize();
  // Its pages cost nothing until they are written.
  std::string contents;
  contents.reserve(kMaxSourceBytes);
  std::array<char, 1 << 16> chunk;
  while (contents.size() <= kMaxSourceBytes) {
    Expected<size_t> bytes = fs::readNativeFile(*file, chunk);
    if (!bytes)
      return bytes.takeError();
    if (*bytes == 0)
      return contents;
    contents.append(chunk.data(), *bytes);
  }
  return refuseSize();
}

/// Leaves only the line ends of the other sections, so that lines keep their
/// numbers.
static Expected<std::string> keepSection(StringRef text, unsigned section) {
  std::vector<size_t> bounds = findSectionMarks(text);
  bounds.insert(bounds.begin(), 0);
  if (section > bounds.size())
    return createStringError("it has no section %u, but %zu", section,
                             bounds.size());
  bounds.push_back(text.size());
  return std::string(text.take_front(bounds[section - 1]).count('\n'), '\n') +
         text.slice(bounds[section - 1], bounds[section]).str();
}

static bool isUtf16(StringRef bytes) {
  if (hasUTF16ByteOrderMark({bytes.data(), bytes.size()}))
    return true;
  // Without a mark, ASCII characters alternate with zeros.
  auto isAsciiUnit = [&](size_t at) {
    auto [low, high] = std::minmax({bytes[at], bytes[at + 1]});
    return low == 0 && (isPrint(high) || isSpace(high));
  };
  return bytes.size() >= 4 && isAsciiUnit(0) && isAsciiUnit(2);
}

/// Invalid UTF-8 alone is not enough: MLIR accepts a comment in Latin-1.
static bool isBinary(StringRef bytes) {
  auto isControl = [](char c) { return isASCII(c) && c < ' ' && !isSpace(c); };
  const UTF8 *begin = bytes.bytes_begin();
  return bytes.contains('\0') ||
         (any_of(bytes, isControl) &&
          !isLegalUTF8String(&begin, bytes.bytes_end()));
}

Expected<Buffer> cleanSource(StringRef text, StringRef name, unsigned section) {
  if (text.size() > kMaxSourceBytes)
    return refuseSize();
  if (mlir::isBytecode(MemoryBufferRef(text, name)))
    return MemoryBuffer::getMemBufferCopy(text, name);
  if (isUtf16(text))
    return createStringError("it is encoded as UTF-16; save it as UTF-8");
  if (isBinary(text))
    return createStringError("it is neither MLIR text nor MLIR bytecode");

  text.consume_front("\xEF\xBB\xBF");
  Expected<std::string> clean = join(split(text, "\r\n"), "\n");
  if (clean && section > 0)
    clean = keepSection(*clean, section);
  if (!clean)
    return clean.takeError();
  return MemoryBuffer::getMemBufferCopy(*clean, name);
}

} // namespace heddle::input
