// Passes HeddleValues to a compiled function, and reads its results.

#include "Values.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace heddle;
using abi::Number;
using abi::Parameter;

std::string heddle::spell(HeddleElement element) {
  int64_t bits = 8 * getBytes(element);
  switch (getNumber(element)) {
  case Number::Signed:
    return formatv("i{}", bits);
  case Number::Unsigned:
    return formatv("ui{}", bits);
  case Number::Float:
    return formatv("f{}", bits);
  case Number::BFloat:
    return "bf16";
  case Number::Complex:
    return formatv("complex<f{}>", bits / 2);
  case Number::Bool:
    return "i1";
  case Number::Pointer:
    return "!llvm.ptr";
  }
  return "an unknown type";
}

HeddleValue heddle::makeScalar(HeddleElement element) {
  HeddleValue value{};
  value.element = element;
  value.rank = HeddleScalar;
  return value;
}

HeddleValue heddle::makeArray(void *data, HeddleElement element,
                              ArrayRef<int64_t> sizes) {
  HeddleValue value = makeScalar(element);
  value.rank = static_cast<int>(sizes.size());
  value.data = data;
  uint64_t stride = 1;
  for (size_t dim : reverse(seq(sizes.size()))) {
    value.sizes[dim] = sizes[dim];
    value.strides[dim] = static_cast<int64_t>(stride);
    stride *= sizes[dim];
  }
  return value;
}

abi::View heddle::getView(const HeddleValue &array) {
  return {array.data, getBytes(array.element), array.rank, array.sizes,
          array.strides};
}

static const fltSemantics &getSemantics(HeddleElement element) {
  return element == HeddleF16 ? APFloat::IEEEhalf() : APFloat::BFloat();
}

HeddleValue heddle::loadScalar(HeddleElement element, const void *from) {
  HeddleValue value = makeScalar(element);
  uint64_t bits = 0;
  std::memcpy(&bits, from, getBytes(element));
  if (element == HeddleF64)
    value.real = bit_cast<double>(bits);
  else if (element == HeddleF32)
    value.real = bit_cast<float>(static_cast<uint32_t>(bits));
  else if (isReal(element))
    value.real =
        APFloat(getSemantics(element), APInt(16, bits)).convertToDouble();
  else if (getNumber(element) == Number::Signed)
    value.integer = SignExtend64(bits, 8 * getBytes(element));
  else
    value.integer =
        static_cast<int64_t>(element == HeddleBool ? bits & 1 : bits);
  return value;
}

bool heddle::storeScalar(const HeddleValue &value, HeddleElement element,
                         void *to) {
  uint64_t bits = value.integer;
  bool isNegative = value.integer < 0 && value.element != HeddleU64;
  if (isReal(element)) {
    double real = isReal(value.element) ? value.real
                  : isNegative          ? static_cast<double>(value.integer)
                                        : static_cast<double>(bits);
    if (element == HeddleF64) {
      bits = bit_cast<uint64_t>(real);
    } else if (element == HeddleF32) {
      bits = bit_cast<uint32_t>(static_cast<float>(real));
    } else {
      APFloat narrow(real);
      bool isInexact = false;
      narrow.convert(getSemantics(element), APFloat::rmNearestTiesToEven,
                     &isInexact);
      bits = narrow.bitcastToAPInt().getZExtValue();
    }
  } else {
    // MLIR's integers have no sign, so either reading will do.
    unsigned width = element == HeddleBool ? 1 : 8 * getBytes(element);
    if (isReal(value.element) || getNumber(element) == Number::Complex ||
        !(isNegative ? getNumber(element) == Number::Signed &&
                           isIntN(width, value.integer)
                     : isUIntN(width, bits)))
      return false;
  }
  std::memcpy(to, &bits, getBytes(element));
  return true;
}

/// Of abi::Descriptor.
static constexpr int64_t kFixedWords = 3;

static int64_t countWords(const Parameter &type) {
  if (type.rank == Parameter::kUnranked)
    return 2 + kFixedWords + 2 * HeddleMaxRank;
  return type.rank == Parameter::kScalar ? 1 : kFixedWords + 2 * type.rank;
}

Frame::Frame(const abi::Function &function) : function(function) {
  ArrayRef types(function.parameters,
                 function.numArguments + function.numResults);
  words.resize(sum_of(map_range(types, countWords), int64_t{0}));
  int64_t *next = words.data();
  for (const Parameter &type : types)
    places.push_back(std::exchange(next, next + countWords(type)));
}

static bool isSameElement(HeddleElement given, HeddleElement wanted) {
  return given == wanted || (getNumber(given) == Number::Unsigned &&
                             getNumber(wanted) == Number::Signed &&
                             getBytes(given) == getBytes(wanted));
}

static void describe(const HeddleValue &array, const Parameter &type,
                     abi::Descriptor &memref) {
  int64_t offset =
      type.rank < 0 || type.fields[0] == abi::kDynamic ? 0 : type.fields[0];
  memref = {nullptr,
            static_cast<char *>(array.data) - offset * type.elementBytes,
            offset};
  std::copy_n(array.sizes, array.rank, memref.getSizes());
  std::copy_n(array.strides, array.rank, memref.getSizes() + array.rank);
}

/// Why `value` does not suit `type`, to follow "but"; empty if it does.
static std::string place(const HeddleValue &value, const Parameter &type,
                         void *to) {
  HeddleElement element = getElement(type);
  bool isScalar = value.rank == HeddleScalar;
  if (isScalar != (type.rank == Parameter::kScalar))
    return isScalar ? "is a number" : "is an array";
  if (isScalar)
    return storeScalar(value, element, to) ? ""
           : isReal(value.element)         ? "is not an integer"
                                           : "is out of its range";
  if (!isSameElement(value.element, element))
    return "has elements of " + spell(value.element);
  if (value.rank < 0 || value.rank > HeddleMaxRank ||
      (type.rank >= 0 && value.rank != type.rank))
    return formatv("has rank {}", value.rank);
  if (value.isReadOnly && type.isWritten)
    return "is read-only, and the function may write to it";
  auto *memref = static_cast<abi::Descriptor *>(to);
  if (type.rank == Parameter::kUnranked) {
    auto *unranked = static_cast<abi::UnrankedDescriptor *>(to);
    memref = reinterpret_cast<abi::Descriptor *>(unranked + 1);
    *unranked = {value.rank, memref};
  }
  describe(value, type, *memref);
  return "";
}

Error Frame::bind(ArrayRef<HeddleValue> arguments) {
  int64_t first = function.isKernel * abi::kNumLaunchArguments;
  for (const Parameter &type : ArrayRef(function.parameters, places.size()))
    if (type.elementBytes == 0 || type.rank > HeddleMaxRank)
      return createStringError("'%s' has a %s, which cannot be passed",
                               function.name, type.type);
  if (std::ssize(arguments) != function.numArguments - first)
    return createStringError(
        formatv("'{}' takes {} arguments, not {}", function.name,
                function.numArguments - first, arguments.size()));
  for (auto [position, value] : enumerate(arguments)) {
    const Parameter &type = function.parameters[first + position];
    if (std::string problem = place(value, type, places[first + position]);
        !problem.empty())
      return createStringError(formatv("argument {} of '{}' must be {}, but {}",
                                       position, function.name, type.type,
                                       problem));
  }
  return Error::success();
}

void Frame::bind(const HeddleLaunch &launch) {
  static_assert(sizeof(launch) == abi::kNumLaunchArguments * sizeof(int64_t));
  std::memcpy(words.data(), &launch, sizeof(launch));
}

HeddleValue Frame::getResult(size_t position) const {
  position += function.numArguments;
  const Parameter &type = function.parameters[position];
  if (type.rank == Parameter::kScalar)
    return loadScalar(getElement(type), places[position]);
  auto &memref = *static_cast<abi::Descriptor *>(places[position]);
  HeddleValue array =
      makeArray(memref.aligned + memref.offset * type.elementBytes,
                getElement(type), ArrayRef(memref.getSizes(), type.rank));
  std::copy_n(memref.getSizes() + type.rank, type.rank, array.strides);
  array.allocation = memref.allocated;
  return array;
}
