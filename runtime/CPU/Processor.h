// A cheap clock and a spin hint, which differ between processors.

#ifndef HEDDLE_RUNTIME_CPU_PROCESSOR_H
#define HEDDLE_RUNTIME_CPU_PROCESSOR_H

#include <chrono>
#include <cstdint>

namespace heddle::runtime::cpu {

/// A time for scheduling decisions; its rate may be off by a factor of two.
inline int64_t roughNanoseconds() {
#if defined(__x86_64__)
  return __builtin_ia32_rdtsc() / 3;
#else
  return std::chrono::steady_clock::now().time_since_epoch() /
         std::chrono::nanoseconds(1);
#endif
}

inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

} // namespace heddle::runtime::cpu

#endif // HEDDLE_RUNTIME_CPU_PROCESSOR_H
