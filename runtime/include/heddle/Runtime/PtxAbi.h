// What emulated NVVM ops call: instructions as the PTX ISA defines them, for
// the reference engine. A `members` argument is the instruction's membermask.

#ifndef HEDDLE_RUNTIME_PTXABI_H
#define HEDDLE_RUNTIME_PTXABI_H

#include "heddle/Runtime/Abi.h"

namespace heddle::ptx {

enum ShuffleMode : int32_t { Up, Down, Butterfly, Index };

enum ReduxKind : int32_t {
  Add,
  And,
  Or,
  Xor,
  Min,
  Max,
  UMin,
  UMax,
  FMin,
  FMax,
  FMinNaN,
  FMaxNaN
};

} // namespace heddle::ptx

/// shfl.sync d, a, b, c.
HEDDLE_EXPORT uint32_t heddlePtxShuffle(const char *where, uint32_t members,
                                        heddle::ptx::ShuffleMode mode,
                                        uint32_t a, uint32_t b, uint32_t c);
/// vote.sync.ballot.
HEDDLE_EXPORT uint32_t heddlePtxBallot(const char *where, uint32_t members,
                                       uint32_t predicate);
/// redux.sync, on the bits of its operand.
HEDDLE_EXPORT uint32_t heddlePtxRedux(const char *where, uint32_t members,
                                      heddle::ptx::ReduxKind kind,
                                      uint32_t value);
/// bar.warp.sync.
HEDDLE_EXPORT void heddlePtxWarpSync(const char *where, uint32_t members);
/// barrier.sync 0. `site` tells one instruction from another.
HEDDLE_EXPORT void heddlePtxBarrier(const char *where, int32_t site,
                                    int32_t isAligned);

// The system calls. Lanes that come to one site together go in order.

HEDDLE_EXPORT int32_t heddlePtxPrintf(const char *where, int32_t site,
                                      const char *format,
                                      const void *arguments);
HEDDLE_EXPORT void heddlePtxAssertFail(const char *where, int32_t site,
                                       const char *message, const char *file,
                                       uint32_t line, const char *function);

#endif // HEDDLE_RUNTIME_PTXABI_H
