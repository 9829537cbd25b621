#pragma once

#include <cstdint>

#include "perfmill/output.hpp"

namespace perfmill {

struct Profile;

/// What the number at the end of a line sums.
enum class FoldedWeight : std::uint8_t { period, samples };

struct FoldedOptions {
  std::uint32_t event = 0;  ///< An index into Profile::events. The format has room for one.
  FoldedWeight weight = FoldedWeight::period;
  /// 0 chooses by the number of CPUs. The output is the same for any number.
  unsigned threads = 0;
};

/// Writes `thread;outermost;...;innermost weight` once for each distinct line, in the order of their first samples.
/// Throws Error (invalid_argument) for an event that the profile does not have.
void write_folded(const Profile& profile, const FoldedOptions& options, const Output& output);

}  // namespace perfmill
