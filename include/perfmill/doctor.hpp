#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "perfmill/output.hpp"

namespace perfmill {

class Recording;
class Recordings;
struct Profile;

/// docs/doctor.md says when each is found. Their names never change.
enum class FindingKind : std::uint8_t {
  unfinished_file,
  damaged_file,
  lost_records,
  lost_in_hardware,
  lost_side_band,
  lost_trace,
  throttled,
  few_samples,
  unattributed_samples,
  unmapped_samples,
  small_stack_dump,
  depth_limit,
  no_frame_pointers,
  unwinding_failed,
  missing_binary,
  stripped_binary,
  mismatched_binary,
  suspect_binary,
  thinned_events,
};

std::string_view name_of(FindingKind);

/// A reason to distrust a recording. Its texts may hold any bytes of the recording's.
struct Finding {
  FindingKind kind{};
  std::string subject;  ///< The event or binary; empty for the recording as a whole.
  /// Its size: so many `unit`s, out of `total` where there is a whole to compare with.
  std::uint64_t count = 0;
  std::optional<std::uint64_t> total;
  std::string unit;                  ///< A plural, such as `samples`.
  std::string message;               ///< A sentence, which gives the size too.
  std::vector<std::string> details;  ///< Sentences on its parts, such as each event and CPU.
  std::string remedy;                ///< Sentences, with any flags and commands between backquotes.
};

/// In the order of their kinds; none for a recording that can be trusted. The profile must be of this recording.
/// Without ProfileOptions::stacks, nothing is said of stacks.
std::vector<Finding> diagnose(const Recording& recording, const Profile& profile);
/// Judges the sum. Only damage is found for each run by itself, which is then the subject.
std::vector<Finding> diagnose(const Recordings& recordings, const Profile& profile);

void write_findings(std::span<const Finding> findings, TextFormat format, const Output& output);

}  // namespace perfmill
