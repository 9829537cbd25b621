#pragma once

#include <cstddef>
#include <cstdint>

#include "perfmill/bytes.hpp"

namespace perfmill::printfmt {

/// How the recorded kernel lays out numbers.
struct Machine {
  unsigned long_size = 8;
  bool swapped = false;

  /// `size` is 1, 2, 4 or 8.
  std::uint64_t load(const std::byte* at, std::size_t size) const {
    if (size == 8) return detail::load<std::uint64_t>(at, swapped);
    if (size == 4) return detail::load<std::uint32_t>(at, swapped);
    return size == 2 ? detail::load<std::uint16_t>(at, swapped) : detail::load<std::uint8_t>(at, swapped);
  }
};

}  // namespace perfmill::printfmt
