// Reads and writes NumPy's .npy files.
//
// A file is a magic string, a version, the length of a header, the header as a
// Python dict, and then the elements.

#include "Npy.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace heddle;

static constexpr StringLiteral kMagic = "\x93NUMPY";

/// NumPy has no bf16, and saves that of ml_dtypes as two raw bytes.
static constexpr std::pair<StringLiteral, HeddleElement> kTypes[] = {
    {"i1", HeddleI8},     {"i2", HeddleI16},        {"i4", HeddleI32},
    {"i8", HeddleI64},    {"u1", HeddleU8},         {"u2", HeddleU16},
    {"u4", HeddleU32},    {"u8", HeddleU64},        {"f2", HeddleF16},
    {"f4", HeddleF32},    {"f8", HeddleF64},        {"V2", HeddleBF16},
    {"b1", HeddleBool},   {"c8", HeddleComplexF32}, {"c16", HeddleComplexF64},
    {"u8", HeddlePointer}};

/// Nothing if they overflow.
static std::optional<int64_t> countBytes(HeddleElement element,
                                         ArrayRef<int64_t> sizes) {
  std::optional<int64_t> bytes = getBytes(element);
  for (int64_t size : sizes)
    bytes = bytes ? checkedMul(*bytes, size) : std::nullopt;
  return bytes;
}

Expected<Array> Array::create(HeddleElement element, ArrayRef<int64_t> sizes) {
  if (sizes.size() > HeddleMaxRank)
    return createStringError("it has more than %d dimensions", HeddleMaxRank);
  std::optional<int64_t> bytes = countBytes(element, sizes);
  Array array;
  void *data =
      bytes ? std::calloc(
                  static_cast<size_t>(*bytes) + 2 * abi::kBufferAlignment, 1)
            : nullptr;
  if (!data)
    return createStringError("there is not enough memory for it");
  array.memory.reset(data, std::free);
  array.bytes = {static_cast<char *>(data) +
                     offsetToAlignedAddr(data, Align(abi::kBufferAlignment)),
                 static_cast<size_t>(*bytes)};
  array.value = makeArray(array.bytes.data(), element, sizes);
  return array;
}

Expected<Array> Array::copy(const HeddleValue &source) {
  Expected<Array> array =
      create(source.element, ArrayRef(source.sizes, source.rank));
  if (array) {
    abi::Order blocking{};
    abi::View to = getView(array->value), from = getView(source);
    heddleMemcpy(nullptr, &blocking, &to, &from);
  }
  return array;
}

/// What the group in `pattern` matches of the value of `key`.
static std::optional<StringRef> findEntry(StringRef header, StringRef key,
                                          StringRef pattern) {
  SmallVector<StringRef> groups;
  if (Regex(("['\"]" + key + "['\"] *: *" + pattern).str())
          .match(header, &groups))
    return groups[1];
  return std::nullopt;
}

Expected<Array> heddle::parseNpy(StringRef contents) {
  constexpr size_t kMaxHeaderBytes = 1 << 16;
  if (!contents.consume_front(kMagic))
    return createStringError("it is not a .npy file");
  DataExtractor reader(contents, /*IsLittleEndian=*/true, /*AddressSize=*/8);
  DataExtractor::Cursor cursor(0);
  bool isFirstVersion = reader.getU16(cursor) == 1;
  StringRef header = reader.getBytes(
      cursor, isFirstVersion ? reader.getU16(cursor) : reader.getU32(cursor));
  StringRef data = contents.substr(cursor.tell());
  header = header.take_front(kMaxHeaderBytes);
  auto type = findEntry(header, "descr", "['\"]([<>|=][^'\"]*)");
  auto order = findEntry(header, "fortran_order", "(True|False)");
  auto shape = findEntry(header, "shape", "\\(([0-9L, ]*)\\)");
  if (errorToBool(cursor.takeError()) || !order || !shape)
    return createStringError("its header is damaged");
  const auto *known = find_if(kTypes, [&](const auto &entry) {
    return type && entry.first == type->drop_front();
  });
  if (known == std::end(kTypes))
    return createStringError(
        "its elements are not plain numbers of a type that MLIR has");
  HeddleElement element = known->second;

  SmallVector<StringRef> texts;
  SplitString(*shape, texts, "L, ");
  SmallVector<int64_t> sizes;
  for (StringRef text : texts)
    if (!to_integer(text, sizes.emplace_back(), 10))
      return createStringError("its header is damaged");
  if (countBytes(element, sizes).value_or(INT64_MAX) > std::ssize(data))
    return createStringError("it ends before its last element");
  // A column-major array is the transpose of a row-major one.
  bool isTransposed = order == "True";
  if (isTransposed)
    std::ranges::reverse(sizes);
  Expected<Array> array = Array::create(element, sizes);
  if (!array)
    return array;
  llvm::copy(data.take_front(array->bytes.size()), array->bytes.begin());
  int64_t unit =
      getBytes(element) / (getNumber(element) == abi::Number::Complex ? 2 : 1);
  if (type->front() == '>')
    for (char *at = array->bytes.begin(); at != array->bytes.end(); at += unit)
      std::reverse(at, at + unit);
  if (!isTransposed)
    return array;
  HeddleValue view = array->value;
  std::reverse(view.sizes, view.sizes + view.rank);
  std::reverse(view.strides, view.strides + view.rank);
  return Array::copy(view);
}

std::string heddle::printNpy(const Array &array) {
  constexpr size_t kAlignment = 64, kPreambleBytes = 10;
  std::string shape;
  for (int64_t size : ArrayRef(array.value.sizes, array.value.rank))
    shape += formatv("{},", size);
  std::string header =
      formatv("{{'descr': '<{}', 'fortran_order': False, 'shape': ({})}",
              find_if(kTypes,
                      [&](const auto &entry) {
                        return entry.second == array.value.element;
                      })
                  ->first,
              shape);
  header.append(
      offsetToAlignment(kPreambleBytes + header.size() + 1, Align(kAlignment)),
      ' ');
  header += '\n';
  std::string file = kMagic.str();
  file += {1, 0, static_cast<char>(header.size()),
           static_cast<char>(header.size() >> 8)};
  return (file += header).append(array.bytes.data(), array.bytes.size());
}
