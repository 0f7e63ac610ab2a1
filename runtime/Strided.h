// Copies and fills strided views of host memory.

#ifndef HEDDLE_RUNTIME_STRIDED_H
#define HEDDLE_RUNTIME_STRIDED_H

#include "heddle/Runtime/Abi.h"

namespace heddle::runtime {

/// The views have the same sizes and element size.
void copyStrided(const abi::View &to, const abi::View &from);
void fillStrided(const abi::View &to, const void *element);

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_STRIDED_H
