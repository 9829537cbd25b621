#pragma once

#include <algorithm>
#include <cstdint>

namespace perfmill::base {

/// Every recording has a few odd samples, such as those taken while a program starts.
inline bool matters(std::uint64_t part, std::uint64_t whole, unsigned least_percent = 1) {
  constexpr std::uint64_t kFew = 5;
  const double percent = 100.0 * static_cast<double>(part) / static_cast<double>(std::max<std::uint64_t>(whole, 1));
  return percent >= (part < kFew ? 50 : least_percent);
}

}  // namespace perfmill::base
