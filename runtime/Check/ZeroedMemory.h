// Zeroed memory whose pages cost nothing until they are touched.

#ifndef HEDDLE_RUNTIME_CHECK_ZEROEDMEMORY_H
#define HEDDLE_RUNTIME_CHECK_ZEROEDMEMORY_H

#include <cstdint>
#include <memory>

namespace heddle::runtime::check {

class ZeroedMemory {
public:
  enum Use : uint8_t { Sparse, Dense };

  ZeroedMemory() = default;
  /// Ends the run at `where` if there is not so much.
  ZeroedMemory(const char *where, size_t bytes, Use use, size_t alignment = 8);

  template <typename T>
  T *get() const {
    return reinterpret_cast<T *>(aligned);
  }
  /// Gives back what pages it can, and keeps the addresses.
  void dropPages();

private:
  struct Release {
    /// Zero for memory from the heap.
    size_t mappedBytes;
    void operator()(char *memory) const;
  };
  std::unique_ptr<char, Release> memory{nullptr, {}};
  char *aligned = nullptr;
};

} // namespace heddle::runtime::check

#endif // HEDDLE_RUNTIME_CHECK_ZEROEDMEMORY_H
