// Calls a program's functions for others.

#include "Functions.h"

#include "Activity.h"
#include "Arguments.h"
#include "Device.h"
#include "Diagnostics.h"
#include "Strided.h"
#include "heddle/Runtime/CallAbi.h"

#include <bit>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <ranges>

using namespace heddle;
using namespace heddle::runtime;
using abi::Descriptor;
using abi::Parameter;

static constexpr abi::Order kBlocking{};

static abi::View getView(Descriptor &memref, const Parameter &type) {
  return {memref.aligned + memref.offset * type.elementBytes, type.elementBytes,
          type.rank, memref.getSizes(), memref.getSizes() + type.rank};
}

/// A stride matters only where there is a second element to step to.
static bool hasLayout(const abi::View &view, const Parameter &type) {
  int64_t dense = 1;
  for (int64_t dim = view.rank; dim-- > 0; dense *= view.sizes[dim]) {
    int64_t wanted = type.isDense ? dense : type.fields[1 + view.rank + dim];
    if (view.sizes[dim] > 1 && wanted != abi::kDynamic &&
        view.strides[dim] != wanted)
      return false;
  }
  return true;
}

/// What is wrong with `memref`; empty if nothing is.
static std::string findMismatch(Descriptor &memref, const Parameter &type) {
  abi::View view = getView(memref, type);
  std::span sizes = sizesOf(view);
  if (!std::ranges::equal(sizes, std::span(type.fields + 1, type.rank),
                          [](int64_t given, int64_t wanted) {
                            return wanted == abi::kDynamic ? given >= 0
                                                           : given == wanted;
                          }))
    return "the shape " + spell(sizes);
  if (std::ranges::count(sizes, 0))
    return "";
  if (!hasLayout(view, type))
    return "the strides " + spell({view.strides, sizes.size()}) +
           " for the shape " + spell(sizes);
  if (type.fields[0] != abi::kDynamic && memref.offset != type.fields[0])
    return "the offset " + std::to_string(memref.offset);
  int64_t alignment =
      type.elementBytes / (type.number == abi::Number::Complex ? 2 : 1);
  if (!memref.aligned || reinterpret_cast<uintptr_t>(view.data) % alignment)
    return "a null or misaligned address";
  return "";
}

/// Replaces the memref with a dense copy of it in a new host buffer.
static void copyToHost(const char *where, Descriptor &memref,
                       const Parameter &type) {
  abi::View view = getView(memref, type);
  int64_t bytes = getDenseBytes(where, view);
  void *copy = std::malloc(std::max<int64_t>(bytes, 1));
  if (!copy)
    fail(where, "cannot allocate %" PRId64 " bytes: out of memory", bytes);
  DenseView dense(view, copy);
  heddleMemcpy(where, &kBlocking, &dense.get(), &view);
  memref = {copy, static_cast<char *>(copy), 0};
  std::copy_n(dense.get().strides, type.rank, memref.getSizes() + type.rank);
}

/// Copies each result that the caller could not free, or not read.
static void handOverResults(const abi::Function &function,
                            void *const *values) {
  // Upstream's lowering of memref.get_global marks its descriptor with this.
  auto *const ofGlobals = std::bit_cast<void *>(uintptr_t{0xdeadbeef});
  std::vector<void *> taken = {nullptr, ofGlobals}, onDevice;
  for (int64_t i = 0; i < function.numArguments + function.numResults; ++i) {
    const Parameter &type = function.parameters[i];
    if (type.rank == Parameter::kScalar)
      continue;
    Descriptor &memref =
        type.rank == Parameter::kUnranked
            ? *static_cast<abi::UnrankedDescriptor *>(values[i])->ranked
            : *static_cast<Descriptor *>(values[i]);
    bool isTaken = std::ranges::contains(taken, memref.allocated);
    taken.push_back(memref.allocated);
    if (i < function.numArguments)
      continue;
    bool isOnDevice = !isTaken && isDeviceBuffer(memref.allocated);
    if (isOnDevice)
      onDevice.push_back(memref.allocated);
    if (isTaken || isOnDevice) {
      copyToHost(function.where, memref, type);
    } else {
      // The runtime will not see it freed.
      heddleStopMirroring(function.where, memref.aligned, /*keepsData=*/true);
      heddleHostFreeing(function.where, memref.aligned);
    }
  }
  for (void *buffer : onDevice)
    heddleFree(function.where, &kBlocking, buffer);
}

const char *heddle::runtime::concludeCall(const Call &call) {
  std::fflush(stdout);
  if (!call.hasFailed())
    return nullptr;
  Activity::current = {};
  thread_local std::string error;
  error = call.getError();
  return error.c_str();
}

/// Empty if all arguments fit.
static std::string findMismatch(const abi::Function &function,
                                void *const *values) {
  for (int64_t i = 0; i < function.numArguments; ++i) {
    const Parameter &type = function.parameters[i];
    if (type.rank < 0)
      continue;
    std::string mismatch =
        findMismatch(*static_cast<Descriptor *>(values[i]), type);
    if (!mismatch.empty())
      return "argument " +
             std::to_string(i - function.isKernel * abi::kNumLaunchArguments) +
             " of '" + function.name + "' must be " + type.type + ", but has " +
             mismatch;
  }
  return "";
}

bool heddleArgumentsFit(const abi::Function *function, void *const *values) {
  return findMismatch(*function, values).empty();
}

void heddleEnter(const abi::Function *function, void *const *values) {
  if (std::string mismatch = findMismatch(*function, values); !mismatch.empty())
    fail(function->where, "%s", mismatch.c_str());
  function->entry(values);
  if (std::ranges::any_of(
          std::span(function->parameters + function->numArguments,
                    function->numResults),
          [](const Parameter &type) { return type.rank >= 0; }))
    handOverResults(*function, values);
}

const char *heddleInvoke(const abi::Function *function, void *const *values) {
  return runAsCall(function->where, [&] { heddleEnter(function, values); });
}
