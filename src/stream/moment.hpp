#pragma once

#include <compare>
#include <cstdint>

#include "perfmill/record.hpp"

namespace perfmill::stream {

/// A record's place in time order, whichever order it is read in.
struct Moment {
  std::uint64_t time = 0;
  std::uint64_t sequence = 0;

  static Moment of(const Record& record) { return {frame_of(record).time, record.sequence()}; }
  static constexpr Moment last() { return {~std::uint64_t{0}, ~std::uint64_t{0}}; }

  auto operator<=>(const Moment&) const = default;
  /// `<` without a branch, for where the answer cannot be predicted.
  bool precedes(const Moment& other) const {
    return (static_cast<unsigned>(time < other.time) |
            (static_cast<unsigned>(time == other.time) & static_cast<unsigned>(sequence < other.sequence))) != 0;
  }
};

}  // namespace perfmill::stream
