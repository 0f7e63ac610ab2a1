// The passes that make a program send events to the checker.

#ifndef HEDDLE_CHECK_PASSES_H
#define HEDDLE_CHECK_PASSES_H

#include "heddle/Dialect/HeddleOps.h"

namespace heddle {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "heddle/Check/Passes.h.inc"

} // namespace heddle

#endif // HEDDLE_CHECK_PASSES_H
