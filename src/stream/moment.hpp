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
  auto operator<=>(const Moment&) const = default;
};

}  // namespace perfmill::stream
