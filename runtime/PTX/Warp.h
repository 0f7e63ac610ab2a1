// How the lanes of a warp meet, and what a block keeps for emulation.

#ifndef HEDDLE_RUNTIME_PTX_WARP_H
#define HEDDLE_RUNTIME_PTX_WARP_H

#include "CPU/ReferenceEngine.h"
#include "Diagnostics.h"

#include <array>
#include <memory>
#include <optional>

namespace heddle::runtime {

/// Lanes meet only at instructions of one opcode, with the same qualifiers.
enum Opcode : int32_t {
  Shuffle = 0x100,
  Ballot = 0x200,
  Redux = 0x300,
  WarpSync = 0x400,
  Barrier = 0x500,
  Multiply = 0x600,
  Tiles = 0x700
};

/// Returns the operand of each lane, or nothing for one that takes no part.
template <typename T>
auto meet(const char *where, int32_t opcode, uint32_t members, T operand) {
  int32_t lane = cpu::getRunningLane();
  if (!(members >> lane & 1))
    fail(where,
         "lane %d runs a warp instruction whose mask, 0x%08x, leaves it out",
         lane, members);
  std::array<std::optional<T>, abi::kSubgroupSize> operands;
  operands[lane] = operand;
  cpu::gather(opcode, {.kind = cpu::Request::Gather,
                       .value = operands.data(),
                       .bytes = sizeof(operands[0]),
                       .members = members,
                       .where = where});
  return operands;
}

/// The running block's `T`, which starts out empty.
template <typename T>
T &getBlockState() {
  // On the heap, since a dlopened library gets little thread-local space.
  thread_local std::unique_ptr<T> state;
  thread_local uint64_t serial = 0;
  if (!state || serial != cpu::getBlockSerial()) {
    serial = cpu::getBlockSerial();
    state = std::make_unique<T>();
  }
  return *state;
}

/// Exchanges the 16-byte pieces of each `span` bytes, by the row of 128 that
/// `offset` is in. A span of 16 changes nothing.
inline uint32_t swizzle(uint32_t offset, uint32_t span) {
  return offset ^ (offset >> 7 & (span / 16 - 1)) << 4;
}

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_PTX_WARP_H
