// What emulated code for AMD's GPUs calls, on the reference engine.
//
// The lanes that reach one `site` together are those of the wave's EXEC mask.

#ifndef HEDDLE_RUNTIME_GCNABI_H
#define HEDDLE_RUNTIME_GCNABI_H

#include "heddle/Runtime/Abi.h"

namespace heddle::gcn {

/// Where a matrix instruction keeps the elements of its 16 by 16 result.
enum Product : int32_t { Mfma, MfmaF64, Wmma };

} // namespace heddle::gcn

/// ds_bpermute_b32.
HEDDLE_EXPORT uint32_t heddleGcnPermute(int32_t site, uint32_t address,
                                        uint32_t value);
HEDDLE_EXPORT uint64_t heddleGcnBallot(int32_t site, uint32_t predicate);
/// Adds to this lane's `sums` a product of which it has `count` elements of
/// each factor. Each step rounds to f32 if `isSingle`.
HEDDLE_EXPORT void heddleGcnMultiply(const char *where, int32_t site,
                                     heddle::gcn::Product product,
                                     int32_t count, int32_t isSingle,
                                     const double *lhs, const double *rhs,
                                     double *sums);

HEDDLE_EXPORT void heddleGcnTrap(const char *where);

/// These follow the __ockl_printf functions. A message prints with its last
/// part.
HEDDLE_EXPORT uint64_t heddleGcnBeginPrint();
HEDDLE_EXPORT void heddleGcnAppend(int32_t site, uint64_t message,
                                   const char *format, int32_t count,
                                   const uint64_t *words, int32_t isLast);

#endif // HEDDLE_RUNTIME_GCNABI_H
