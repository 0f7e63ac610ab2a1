// One bit for each byte of a buffer.

#include "Check/ByteSet.h"

#include <cstring>
#include <vector>

namespace heddle::runtime::check {

static size_t getStorageBytes(uint64_t size) { return (size / 64 + 1) * 8; }

void ByteSet::reset(const char *where, uint64_t newSize) {
  if (words.get<char>() && newSize == size)
    std::memset(words.get<char>(), 0, getStorageBytes(size));
  else
    words = {where, getStorageBytes(newSize), ZeroedMemory::Dense};
  missing = size = newSize;
}

void ByteSet::copy(uint64_t offset, const ByteSet &from, uint64_t fromOffset,
                   uint64_t bytes) {
  if (from.contains(fromOffset, bytes))
    return insert(offset, bytes);
  // The ranges may overlap.
  std::vector<bool> bits(bytes);
  for (uint64_t i = 0; i < bytes; ++i)
    bits[i] = from.contains(fromOffset + i, 1);
  for (uint64_t i = 0; i < bytes; ++i)
    bits[i] ? insert(offset + i, 1) : erase(offset + i, 1);
}

void ByteSet::erase(uint64_t offset, uint64_t bytes) {
  if (isFull())
    std::memset(words.get<char>(), 0xFF, getStorageBytes(size));
  forEachWord(offset, bytes, [&](uint64_t &word, uint64_t mask) {
    missing += std::popcount(mask & word);
    word &= ~mask;
  });
}

} // namespace heddle::runtime::check
