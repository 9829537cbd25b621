#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <string>

#include "perfmill/metadata.hpp"

namespace perfmill::ctf {

struct TraceClock {
  std::string description = "perf clock";
  std::int64_t offset_ns = 0;

  /// Throws Error (unsupported) if the recording does not tie its clock to the wall's.
  static TraceClock time_of_day(const Metadata& metadata);

  /// Readers add the offset to a timestamp, and hold the sum in 63 bits.
  std::uint64_t latest_stamp() const {
    return std::numeric_limits<std::int64_t>::max() - 1 - std::max<std::int64_t>(offset_ns, 0);
  }
};

}  // namespace perfmill::ctf
