// Reads and writes NumPy's .npy files.

#ifndef HEDDLE_DRIVER_NPY_H
#define HEDDLE_DRIVER_NPY_H

#include "Values.h"

namespace heddle {

/// An array in row-major order, with its memory.
class Array {
public:
  /// All zeros. Fails if there is not the memory.
  static llvm::Expected<Array> create(HeddleElement element,
                                      llvm::ArrayRef<int64_t> sizes);
  static llvm::Expected<Array> copy(const HeddleValue &source);

  int64_t getCount() const {
    return std::ssize(bytes) / getBytes(value.element);
  }
  char *at(int64_t position) const {
    return bytes.data() + position * getBytes(value.element);
  }

  HeddleValue value;
  llvm::MutableArrayRef<char> bytes;

private:
  std::shared_ptr<void> memory;
};

llvm::Expected<Array> parseNpy(llvm::StringRef contents);
std::string printNpy(const Array &array);

} // namespace heddle

#endif // HEDDLE_DRIVER_NPY_H
