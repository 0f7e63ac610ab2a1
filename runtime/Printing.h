// Prints what a GPU has recorded of a printf.

#ifndef HEDDLE_RUNTIME_PRINTING_H
#define HEDDLE_RUNTIME_PRINTING_H

#include <cstdint>
#include <functional>

namespace heddle::runtime {

/// `next` gives the bits of each argument in turn, those of a double for a
/// float. The compiler has checked the format.
void printRecorded(const char *format, const std::function<uint64_t()> &next);

} // namespace heddle::runtime

#endif // HEDDLE_RUNTIME_PRINTING_H
