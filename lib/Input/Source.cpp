// Checks the encoding of a program's bytes.

#include "Source.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;

namespace heddle::input {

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

Expected<Buffer> cleanSource(StringRef text, StringRef name) {
  if (mlir::isBytecode(MemoryBufferRef(text, name)))
    return MemoryBuffer::getMemBufferCopy(text, name);
  if (isUtf16(text))
    return createStringError("it is encoded as UTF-16; save it as UTF-8");
  if (isBinary(text))
    return createStringError("it is neither MLIR text nor MLIR bytecode");

  text.consume_front("\xEF\xBB\xBF");
  return MemoryBuffer::getMemBufferCopy(join(split(text, "\r\n"), "\n"), name);
}

} // namespace heddle::input
