// The layouts of PTX's matrix instructions, from the ISA's tables.

#include "PTX/Warp.h"
#include "heddle/Runtime/PtxAbi.h"

#include <algorithm>
#include <cmath>

using namespace heddle;
using namespace heddle::runtime;

template <typename T>
static auto meetWholeWarp(const char *where, int32_t opcode, T operand) {
  auto operands = meet(where, opcode, UINT32_MAX, operand);
  if (!std::ranges::all_of(operands,
                           [](const auto &lane) { return lane.has_value(); }))
    fail(where, "a matrix instruction needs all 32 lanes of the warp");
  return operands;
}

void heddlePtxMultiply(const char *where, int32_t m, int32_t n, int32_t k,
                       int32_t run, const double *a, const double *b,
                       double *sums) {
  auto lanes = meetWholeWarp(where, Multiply, std::array{a, b});
  int32_t lane = cpu::getRunningLane();
  auto getShared = [&](int operand, int32_t place, int32_t total) {
    int32_t share = total / abi::kSubgroupSize;
    return (*lanes[place / share])[operand][place % share];
  };
  // A lane is groupID * 4 + threadID_in_group. A's registers go down its rows
  // by eight, and then along the depth.
  auto getFromRegisters = [&](int operand, int32_t line, int32_t depth,
                              int32_t lines) {
    int32_t number = depth / (4 * run) * (lines / 8) + line / 8;
    return (*lanes[line % 8 * 4 + depth / run % 4])[operand]
                                                   [number * run + depth % run];
  };
  bool isWmma = run == ptx::kWmmaLayout;
  int32_t count = m * n / abi::kSubgroupSize;
  for (int32_t i = 0; i < count; ++i) {
    int32_t row = isWmma ? (lane * count + i) / n : lane / 4 + i / 2 * 8;
    int32_t column = isWmma ? (lane * count + i) % n : lane % 4 * 2 + i % 2;
    for (int32_t depth = 0; depth < k; ++depth)
      sums[i] = isWmma
                    ? std::fma(getShared(0, row * k + depth, m * k),
                               getShared(1, depth * n + column, k * n), sums[i])
                    : std::fma(getFromRegisters(0, row, depth, m),
                               getFromRegisters(1, column, depth, n), sums[i]);
  }
  // The others may still be reading this lane's operands.
  heddlePtxWarpSync(where, UINT32_MAX);
}

void heddlePtxFindTiles(const char *where, uint16_t *row, int32_t tiles,
                        int32_t transposes, uint16_t **found) {
  int32_t lane = cpu::getRunningLane();
  if (lane < 8 * tiles && reinterpret_cast<uintptr_t>(row) % 16)
    fail(where, "a row of a tile must be aligned to 16 bytes");
  auto rows = meetWholeWarp(where, Tiles, row);
  for (int32_t i = 0; i < 2 * tiles; ++i) {
    int32_t line = lane / 4;
    int32_t along = lane % 4 * 2 + i % 2;
    found[i] = *rows[i / 2 * 8 + (transposes ? along : line)] +
               (transposes ? line : along);
  }
}

void *heddlePtxFindOperand(const char *where, uint64_t descriptor,
                           int32_t elementBytes, int32_t isB,
                           int32_t isTransposed, int32_t slot, int32_t k) {
  int32_t thread = cpu::getRunningThread() % 128;
  uint32_t line = isB ? slot / 4 * 8 + thread % 4 * 2 + slot % 2
                      : thread / 32 * 16 + thread % 32 / 4 + slot / 2 % 2 * 8;
  auto getField = [&](int bit) -> uint32_t {
    return (descriptor >> bit & 0x3FFF) << 4;
  };
  uint32_t leading = getField(16), stride = getField(32);
  uint32_t span = std::array{16, 128, 64, 32}[descriptor >> 62];

  // Memory holds atoms of 8 rows of `span` bytes. The rows run along the depth,
  // unless the operand is transposed.
  uint32_t row = isTransposed ? k : line;
  uint32_t byte = (isTransposed ? line : k) * elementBytes;
  if (isTransposed && span == 16)
    std::swap(leading, stride);
  uint32_t offset =
      row / 8 * stride + row % 8 * span + byte / span * leading + byte % span;
  return heddlePtxSharedPointer(where, swizzle(getField(0) + offset, span));
}
