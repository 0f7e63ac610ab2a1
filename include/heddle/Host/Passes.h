// Passes that lower the host program.

#ifndef HEDDLE_HOST_PASSES_H
#define HEDDLE_HOST_PASSES_H

#include "heddle/Support/KernelAbi.h"

namespace heddle {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "heddle/Host/Passes.h.inc"

} // namespace heddle

#endif // HEDDLE_HOST_PASSES_H
