#pragma once

#include <cstdint>

namespace perfmill::detail {

/// Whether a clock could have given this time. perf stamps its off-CPU totals near 2^64, so that they sort last.
constexpr bool is_clock_time(std::uint64_t time) { return time >> 63 == 0; }

/// From readings of the processor's counter to the times of records, as a TIME_CONV record tells it.
struct CounterClock {
  std::uint64_t shift = 0;
  std::uint64_t multiplier = 0;
  std::uint64_t zero = 0;
  std::uint64_t cycles = 0;
  std::uint64_t mask = ~std::uint64_t{0};

  constexpr std::uint64_t time_of(std::uint64_t reading) const {
    const std::uint64_t count = cycles + ((reading - cycles) & mask);
    // In two parts, as the product can exceed 64 bits.
    const std::uint64_t low = count & ((std::uint64_t{1} << shift) - 1);
    return zero + (count >> shift) * multiplier + (low * multiplier >> shift);
  }
};

}  // namespace perfmill::detail
