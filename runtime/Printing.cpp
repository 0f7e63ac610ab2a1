// Prints what a GPU has recorded of a printf.

#include "Printing.h"

#include <bit>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

namespace heddle::runtime {

/// Prints the conversion at `text`, and returns its length.
static size_t printConversion(const char *text,
                              const std::function<uint64_t()> &next) {
  std::string format(text, 2 + std::strspn(text + 1, "#+- *.0123456789hljzt"));
  std::vector<int> stars;
  for (char c : format)
    if (c == '*')
      stars.push_back(static_cast<int>(next()));
  auto print = [&](auto value) {
    if (stars.empty())
      std::printf(format.c_str(), value);
    else if (stars.size() == 1)
      std::printf(format.c_str(), stars[0], value);
    else
      std::printf(format.c_str(), stars[0], stars[1], value);
  };
  if (format.back() == '%')
    std::putchar('%');
  else if (std::strchr("aAeEfFgG", format.back()))
    print(std::bit_cast<double>(next()));
  else if (format.find_first_of("ljztp") != std::string::npos)
    print(next());
  else
    print(static_cast<uint32_t>(next()));
  return format.size();
}

void printRecorded(const char *format, const std::function<uint64_t()> &next) {
  flockfile(stdout);
  while (*format) {
    if (*format == '%')
      format += printConversion(format, next);
    else
      std::putchar(*format++);
  }
  funlockfile(stdout);
}

} // namespace heddle::runtime
