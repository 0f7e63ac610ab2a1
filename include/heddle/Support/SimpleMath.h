// Lowers the math ops that need no library on any target.

#ifndef HEDDLE_SUPPORT_SIMPLEMATH_H
#define HEDDLE_SUPPORT_SIMPLEMATH_H

#include "heddle/Support/CodeBuilder.h"

namespace heddle {

/// Splits math.sincos, multiplies out constant powers and classifies floats.
void expandSimpleMath(mlir::Operation *root);

} // namespace heddle

#endif // HEDDLE_SUPPORT_SIMPLEMATH_H
