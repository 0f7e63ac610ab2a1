// One bit for each byte of a buffer.

#ifndef HEDDLE_RUNTIME_CHECK_BYTESET_H
#define HEDDLE_RUNTIME_CHECK_BYTESET_H

#include "Check/ZeroedMemory.h"

#include <algorithm>
#include <bit>

namespace heddle::runtime::check {

class ByteSet {
public:
  /// Makes it empty, for `size` bytes.
  void reset(const char *where, uint64_t size);
  bool isFull() const { return missing == 0; }
  void fill() { missing = 0; }

  [[gnu::always_inline]] bool contains(uint64_t offset, uint64_t bytes) const {
    bool hasAll = true;
    if (!isFull())
      forEachWord(offset, bytes, [&](uint64_t &word, uint64_t mask) {
        hasAll &= (word & mask) == mask;
      });
    return hasAll;
  }

  [[gnu::always_inline]] void insert(uint64_t offset, uint64_t bytes) {
    if (!isFull())
      forEachWord(offset, bytes, [&](uint64_t &word, uint64_t mask) {
        // Baseline x86-64 has no instruction that counts bits.
        if (!(word & mask) && bytes < 64 && offset % 64 + bytes <= 64)
          missing -= bytes;
        else if (mask & ~word)
          missing -= std::popcount(mask & ~word);
        word |= mask;
      });
  }

  void erase(uint64_t offset, uint64_t bytes);
  /// Makes `bytes` bits from `offset` on those of `from` from `fromOffset` on.
  void copy(uint64_t offset, const ByteSet &from, uint64_t fromOffset,
            uint64_t bytes);

private:
  [[gnu::always_inline]] void forEachWord(uint64_t offset, uint64_t bytes,
                                          auto visit) const {
    if (bytes < 64 && offset % 64 + bytes <= 64) [[likely]]
      return visit(words.get<uint64_t>()[offset / 64],
                   ((uint64_t{1} << bytes) - 1) << offset % 64);
    for (uint64_t end = offset + bytes; offset < end;) {
      uint64_t count = std::min(end - offset, 64 - offset % 64);
      visit(words.get<uint64_t>()[offset / 64],
            UINT64_MAX >> (64 - count) << offset % 64);
      offset += count;
    }
  }

  /// They do not count if the set is full.
  ZeroedMemory words;
  uint64_t size = 0;
  uint64_t missing = 0;
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_BYTESET_H
