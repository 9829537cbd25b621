#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

namespace perfmill::base {

/// Every recording has a few odd samples, such as those taken while a program starts.
inline bool matters(std::uint64_t part, std::uint64_t whole, unsigned least_percent = 1) {
  constexpr std::uint64_t kFew = 5;
  const double percent = 100.0 * static_cast<double>(part) / static_cast<double>(std::max<std::uint64_t>(whole, 1));
  return percent >= (part < kFew ? 50 : least_percent);
}

/// Such as `6.5%`. It never rounds to none or to all.
inline std::string percentage(std::uint64_t part, std::uint64_t whole) {
  if (part >= whole) return "100%";
  const double exact = 1000.0 * static_cast<double>(part) / static_cast<double>(whole);
  const long tenths = std::min(std::lround(exact), 999L);
  return exact < 1 ? "<0.1%" : std::to_string(tenths / 10) + "." + std::to_string(tenths % 10) + "%";
}

}  // namespace perfmill::base
