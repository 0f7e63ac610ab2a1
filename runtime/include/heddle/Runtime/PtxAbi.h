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

/// Groups of threads: those of the named barriers, then the warpgroups.
inline constexpr int32_t kNumNamedBarriers = 16;
inline constexpr int32_t kNumGroups = kNumNamedBarriers + 8;
/// In the state of an mbarrier.
inline constexpr int kPhaseBit = 63;
/// In place of a number of groups of copies.
inline constexpr int32_t kUncommittedToo = -1;
/// In place of a run: each lane has 1/32 of the matrix, in row-major order. The
/// ISA leaves wmma's layout open.
inline constexpr int32_t kWmmaLayout = 0;

/// One of the copies that an instruction comes to.
struct Piece {
  void *to;
  const void *from;
};

} // namespace heddle::ptx

HEDDLE_EXPORT int32_t heddlePtxLane(const char *where);
/// shfl.sync d|p, a, b, c.
HEDDLE_EXPORT uint32_t heddlePtxShuffle(const char *where, uint32_t members,
                                        heddle::ptx::ShuffleMode mode,
                                        uint32_t a, uint32_t b, uint32_t c,
                                        bool *p);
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

/// barrier.sync or barrier.arrive for `threads`, or the whole block if that is
/// 0.
HEDDLE_EXPORT void heddlePtxGroupBarrier(const char *where, int32_t group,
                                         int32_t threads, int32_t waits);

// mbarriers.

HEDDLE_EXPORT uint64_t heddlePtxNewBarrier(const char *where, int32_t count);
/// Expects `bytes` more, arrives `count` times, and returns the earlier state.
HEDDLE_EXPORT uint64_t heddlePtxArrive(const char *where, uint64_t *barrier,
                                       int32_t count, int32_t bytes);
/// Whether the phase with this parity has ended. Lets others run if it has not.
HEDDLE_EXPORT int32_t heddlePtxTestPhase(const char *where, uint64_t *barrier,
                                         int32_t parity, int32_t waits);

// Shared memory and clusters.

HEDDLE_EXPORT uint32_t heddlePtxSharedOffset(const char *where,
                                             const void *pointer);
HEDDLE_EXPORT void *heddlePtxSharedPointer(const char *where, uint32_t offset);
/// mapa.
HEDDLE_EXPORT void *heddlePtxMapToBlock(const char *where, const void *pointer,
                                        int32_t rank);
HEDDLE_EXPORT void heddlePtxClusterArrive(const char *where);
HEDDLE_EXPORT int32_t heddlePtxClusterHasArrived(const char *where);

// Copies. A function with a `piece` returns its bytes, or 0 once `done` is all.

/// cp.async. Returns where to put the data, and spoils `unwritten`.
HEDDLE_EXPORT void *heddlePtxStartCopy(const char *where, void *to,
                                       const void *from, int32_t bytes,
                                       int32_t readBytes, void *unwritten);
HEDDLE_EXPORT void heddlePtxCommitCopies(const char *where);
HEDDLE_EXPORT int32_t heddlePtxFinishCopy(const char *where,
                                          heddle::ptx::Piece *piece,
                                          int32_t done, int32_t groupsLeft);
/// cp.async.bulk.tensor, in tile mode.
HEDDLE_EXPORT int32_t heddlePtxCopyBox(const char *where,
                                       heddle::ptx::Piece *piece, int32_t done,
                                       const heddle::abi::TensorMap *map,
                                       const int32_t *corner, int32_t rank,
                                       char *shared, int32_t isLoad);

// Matrices.

/// mma.sync, where a register holds a `run` of A's or B's elements.
HEDDLE_EXPORT void heddlePtxMultiply(const char *where, int32_t m, int32_t n,
                                     int32_t k, int32_t run, const double *a,
                                     const double *b, double *sums);
/// Gives the addresses of a lane's elements in ldmatrix or stmatrix.
HEDDLE_EXPORT void heddlePtxFindTiles(const char *where, uint16_t *row,
                                      int32_t tiles, int32_t transposes,
                                      uint16_t **found);
/// The element of A or B, at depth `k`, for this thread's `slot` of wgmma's
/// result.
HEDDLE_EXPORT void *heddlePtxFindOperand(const char *where, uint64_t descriptor,
                                         int32_t elementBytes, int32_t isB,
                                         int32_t isTransposed, int32_t slot,
                                         int32_t k);

// The system calls. Lanes that come to one site together go in order.

HEDDLE_EXPORT int32_t heddlePtxPrintf(const char *where, int32_t site,
                                      const char *format,
                                      const void *arguments);
HEDDLE_EXPORT void heddlePtxAssertFail(const char *where, int32_t site,
                                       const char *message, const char *file,
                                       uint32_t line, const char *function);

#endif // HEDDLE_RUNTIME_PTXABI_H
