// Passes HeddleValues to a compiled function, and reads its results.

#ifndef HEDDLE_DRIVER_VALUES_H
#define HEDDLE_DRIVER_VALUES_H

#include "heddle/Runtime/CallAbi.h"
#include "heddle/heddle.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <utility>

namespace heddle {

/// Of a Parameter of either kind.
HeddleElement getElement(const auto &type) {
  return static_cast<HeddleElement>(std::to_underlying(type.number) << 8 |
                                    type.elementBytes);
}
inline abi::Number getNumber(HeddleElement element) {
  return static_cast<abi::Number>(element >> 8);
}
inline int64_t getBytes(HeddleElement element) { return element & 0xFF; }
inline bool isReal(HeddleElement element) {
  return getNumber(element) == abi::Number::Float || element == HeddleBF16;
}
/// Such as "f32".
std::string spell(HeddleElement element);

/// A number, with nothing in it.
HeddleValue makeScalar(HeddleElement element);
/// An array in row-major order. `sizes` are at most HeddleMaxRank.
HeddleValue makeArray(void *data, HeddleElement element,
                      llvm::ArrayRef<int64_t> sizes);
abi::View getView(const HeddleValue &array);

HeddleValue loadScalar(HeddleElement element, const void *from);
/// Returns false if `value` is not one that an `element` can hold.
bool storeScalar(const HeddleValue &value, HeddleElement element, void *to);

/// What abi::Function::entry takes.
class Frame {
public:
  explicit Frame(const abi::Function &function);
  Frame(const Frame &) = delete;

  /// Checks all but the sizes and strides, which the runtime does.
  llvm::Error bind(llvm::ArrayRef<HeddleValue> arguments);
  void bind(const HeddleLaunch &launch);
  void *const *get() const { return places.data(); }
  HeddleValue getResult(size_t position) const;

private:
  const abi::Function &function;
  llvm::SmallVector<int64_t, 256> words;
  llvm::SmallVector<void *, 32> places;
};

} // namespace heddle

#endif // HEDDLE_DRIVER_VALUES_H
