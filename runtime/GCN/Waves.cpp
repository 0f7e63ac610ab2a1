// The instructions of AMD's GPUs and ROCm's printf, on the reference engine.

#include "CPU/ReferenceEngine.h"
#include "Diagnostics.h"
#include "Printing.h"
#include "heddle/Runtime/GcnAbi.h"

#include <array>
#include <bit>
#include <cmath>
#include <optional>
#include <vector>

using namespace heddle;
using namespace heddle::runtime;

/// Returns the operand of each lane, or nothing for one that is not active.
template <typename T>
static auto meet(int32_t site, T operand) {
  std::array<std::optional<T>, abi::kMaxSubgroupSize> operands;
  operands[cpu::getRunningLane()] = operand;
  cpu::gather(site, {.kind = cpu::Request::Gather,
                     .value = operands.data(),
                     .bytes = sizeof(operands[0])});
  return operands;
}

static int32_t getWaveSize() {
  return static_cast<int32_t>(cpu::getRunningLaunch().kernel.subgroupSize);
}

uint32_t heddleGcnPermute(int32_t site, uint32_t address, uint32_t value) {
  return meet(site, value)[address / 4 % getWaveSize()].value_or(0);
}

uint64_t heddleGcnBallot(int32_t site, uint32_t predicate) {
  uint64_t ballot = 0;
  for (uint64_t bit = 1; std::optional<uint32_t> vote : meet(site, predicate)) {
    ballot |= vote.value_or(0) ? bit : 0;
    bit <<= 1;
  }
  return ballot;
}

void heddleGcnMultiply(const char *where, int32_t site, gcn::Product product,
                       int32_t count, int32_t isSingle, const double *lhs,
                       const double *rhs, double *sums) {
  constexpr int32_t kSide = 16;
  using Factors = std::array<const double *, 2>;
  auto lanes = meet(site, Factors{lhs, rhs});
  bool isWmma = product == gcn::Wmma;
  auto read = [&](size_t side, int32_t line, int32_t k, int32_t half = 0) {
    std::optional<Factors> factors =
        lanes[line + kSide * (isWmma ? half : k / count)];
    if (!factors)
      fail(where, "a matrix instruction needs all lanes of its wave");
    return (*factors)[side][k % count];
  };
  int32_t lane = cpu::getRunningLane();
  int32_t group = lane / kSide, column = lane % kSide;
  for (int32_t i = 0; i < kSide * kSide / getWaveSize(); ++i) {
    int32_t row = isWmma                    ? 2 * i + group
                  : product == gcn::MfmaF64 ? 4 * i + group
                                            : 4 * group + i;
    // Each half of a WMMA's wave works from its own copy.
    for (int32_t k = 0; k < (isWmma ? count : 4 * count); ++k) {
      double sum =
          std::fma(read(0, row, k, group), read(1, column, k, group), sums[i]);
      sums[i] = isSingle ? static_cast<float>(sum) : sum;
    }
  }
  // The others may still read this lane's factors.
  heddleSync(site, abi::SubgroupScope);
}

void heddleGcnTrap(const char *where) {
  fail(where, "kernel '%s' trapped: an assertion failed, or it divided by zero",
       cpu::getRunningLaunch().kernel.name);
}

namespace {
struct Message {
  const char *format = nullptr;
  std::vector<uint64_t> words;
};
} // namespace

uint64_t heddleGcnBeginPrint() {
  return reinterpret_cast<uint64_t>(new Message);
}

void heddleGcnAppend(int32_t site, uint64_t handle, const char *format,
                     int32_t count, const uint64_t *words, int32_t isLast) {
  auto *message = std::bit_cast<Message *>(handle);
  if (format)
    message->format = format;
  message->words.insert(message->words.end(), words, words + count);
  if (!isLast)
    return;
  heddleSync(site, abi::SubgroupScope);
  printRecorded(message->format,
                [next = message->words.begin()]() mutable { return *next++; });
  delete message;
}
