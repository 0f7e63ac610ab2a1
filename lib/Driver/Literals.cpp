// Reads and prints arrays as text.

#include "Literals.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

#include <charconv>
#include <random>

using namespace llvm;
using namespace heddle;

/// A complex number is filled and printed as its two parts.
static HeddleElement getPart(HeddleElement element) {
  if (getNumber(element) != abi::Number::Complex)
    return element;
  return element == HeddleComplexF32 ? HeddleF32 : HeddleF64;
}

static Error storeLiteral(StringRef text, HeddleElement element, void *to) {
  HeddleValue value = makeScalar(HeddleI64);
  uint64_t large = 0;
  bool isNumber = true;
  unsigned radix = text.starts_with("0x") ? 0 : 10;
  if (text == "true" || text == "false")
    value.integer = text == "true";
  else if (isReal(getPart(element)) && to_float(text, value.real) &&
           !text.empty())
    value.element = HeddleF64;
  else if (to_integer(text, large, radix))
    value = loadScalar(HeddleU64, &large);
  else
    isNumber = to_integer(text, value.integer, radix);
  return isNumber && storeScalar(value, getPart(element), to)
             ? Error::success()
             : createStringError("'" + text + "' is not a value of that type");
}

/// Reads the list at the start of `text`, whose own dimension is `depth`.
static bool parseList(StringRef &text, size_t depth,
                      SmallVector<int64_t> &sizes,
                      SmallVector<std::pair<StringRef, size_t>> &elements) {
  text = text.ltrim();
  if (!text.consume_front("[")) {
    elements.emplace_back(
        text.take_until([](char c) { return c == ',' || c == ']'; }), depth);
    text = text.drop_front(elements.back().first.size());
    return true;
  }
  if (depth == HeddleMaxRank)
    return false;
  sizes.resize(std::max(sizes.size(), depth + 1), -1);
  int64_t count = 0;
  for (; !(text = text.ltrim()).consume_front("]"); ++count)
    if ((count > 0 && !text.consume_front(",")) ||
        !parseList(text, depth + 1, sizes, elements))
      return false;
  return is_contained({int64_t{-1}, count}, std::exchange(sizes[depth], count));
}

static Expected<Array> makeList(StringRef text, HeddleElement element) {
  SmallVector<int64_t> sizes;
  SmallVector<std::pair<StringRef, size_t>> elements;
  if (!parseList(text, 0, sizes, elements) || !text.trim().empty() ||
      any_of(elements,
             [&](auto entry) { return entry.second != sizes.size(); }))
    return createStringError("it is not a list whose rows have one length");
  Expected<Array> array = Array::create(element, sizes);
  for (size_t i = 0; array && i < elements.size(); ++i)
    if (Error error =
            storeLiteral(elements[i].first.trim(), element, array->at(i)))
      return error;
  return array;
}

static Expected<SmallVector<int64_t>> getShape(StringRef text,
                                               const abi::Parameter &type) {
  SmallVector<int64_t> sizes;
  if (!text.empty()) {
    for (StringRef size : split(text, 'x'))
      if (!to_integer(size, sizes.emplace_back(), 10) || sizes.back() < 0)
        return createStringError("'" + text + "' is not a shape, such as 4x8");
  } else if (type.rank > 0) {
    sizes.assign(type.fields + 1, type.fields + 1 + type.rank);
  }
  if (is_contained(sizes, abi::kDynamic) ||
      (text.empty() && type.rank == abi::Parameter::kUnranked))
    return createStringError("it needs a shape, as in --arg random:4x8");
  return sizes;
}

/// The standard fixes this engine's bits, but not those of its distributions.
static void fillRandomly(Array &array, uint64_t seed) {
  std::mt19937_64 engine(seed);
  HeddleElement part = getPart(array.value.element);
  // As many as the type holds, so that none rounds up to 1.
  int bits = part == HeddleBF16  ? 8
             : part == HeddleF16 ? 11
             : part == HeddleF32 ? 24
                                 : 53;
  HeddleValue value = makeScalar(isReal(part) ? HeddleF64 : HeddleI64);
  for (char *at = array.bytes.begin(); at != array.bytes.end();
       at += getBytes(part)) {
    uint64_t random = engine();
    value.real = std::ldexp(static_cast<double>(random >> (64 - bits)), -bits);
    value.integer =
        static_cast<int64_t>(random % (part == HeddleBool ? 2 : 10));
    storeScalar(value, part, at);
  }
}

Expected<Array> heddle::makeValue(StringRef text, const abi::Parameter &type,
                                  uint64_t seed) {
  if (text.ends_with_insensitive(".npy")) {
    auto file = MemoryBuffer::getFile(text, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
    return file ? parseNpy((*file)->getBuffer())
                : errorCodeToError(file.getError());
  }
  HeddleElement element = getElement(type);
  if (text.starts_with("["))
    return makeList(text, element);
  auto [fill, shape] = text.split(':');
  Expected<SmallVector<int64_t>> sizes = getShape(shape, type);
  if (!sizes)
    return sizes.takeError();
  Expected<Array> array = Array::create(element, *sizes);
  if (!array)
    return array;
  if (fill == "random") {
    fillRandomly(*array, seed);
    return array;
  }
  std::array<double, 2> pattern{};
  if (Error error = storeLiteral(fill, element, pattern.data()))
    return error;
  abi::Order blocking{};
  abi::View view = getView(array->value);
  heddleMemset(nullptr, &blocking, &view, pattern.data());
  return array;
}

static void printElement(HeddleElement element, const char *at,
                         raw_ostream &out) {
  if (HeddleElement part = getPart(element); part != element) {
    printElement(part, at, out << "(");
    printElement(part, at + getBytes(part), out << ", ");
    out << ")";
    return;
  }
  HeddleValue value = loadScalar(element, at);
  std::array<char, 32> text{};
  auto print = [&](auto number) {
    std::to_chars(text.begin(), text.end(), number);
  };
  if (element == HeddleF64)
    print(value.real);
  else if (isReal(element))
    print(static_cast<float>(value.real));
  else if (element == HeddleU64)
    print(static_cast<uint64_t>(value.integer));
  else
    print(value.integer);
  out << text.data();
}

static void printFrom(const Array &array, int dim, int64_t first,
                      raw_ostream &out) {
  const HeddleValue &value = array.value;
  if (dim == value.rank)
    return printElement(value.element, array.at(first), out);
  out << "[";
  for (int64_t i = 0; i < value.sizes[dim]; ++i) {
    if (i > 0 && dim + 1 == value.rank)
      out << ", ";
    else if (i > 0)
      (out << ",\n").indent(dim + 1);
    printFrom(array, dim + 1, first + i * value.strides[dim], out);
  }
  out << "]";
}

void heddle::printArray(const Array &array, raw_ostream &out) {
  printFrom(array, 0, 0, out);
}
