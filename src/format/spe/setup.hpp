#pragma once

#include <map>
#include <optional>
#include <string_view>

#include "format/framing/input.hpp"
#include "format/spe/memory.hpp"
#include "perfmill/tool_records.hpp"

namespace perfmill::format::spe {

/// The events that a record can be a sample of, in perf's order.
enum class Kind : std::uint8_t {
  l1d_miss,
  l1d_access,
  llc_miss,
  llc_access,
  tlb_miss,
  tlb_access,
  branch,
  remote_access,
  memory,
  instructions,
};
inline constexpr std::size_t kKindCount = static_cast<std::size_t>(Kind::instructions) + 1;
constexpr unsigned bit_of(Kind kind) { return 1U << static_cast<unsigned>(kind); }

/// What the letters of `--itrace` ask for.
struct Request {
  unsigned kinds = 0;
  std::optional<std::uint64_t> period;  ///< Of so many records, one is kept.
  std::uint64_t branch_depth = 0;       ///< 0 for no branch stacks.

  /// Throws Error (invalid_argument).
  static Request parse(std::string_view letters);
};

/// All that decoding needs besides the trace.
struct Setup {
  Request request;
  std::size_t event = 0;                      ///< The stored one that took the trace.
  std::optional<detail::CounterClock> clock;  ///< Empty if the samples have no times.
  std::map<std::uint32_t, Core> cores;
  Core any_core;  ///< For the other CPUs, and for a buffer that follows a thread.

  Core core(std::optional<std::uint32_t> cpu) const;
};

/// Adds the decoded events to the catalog. Null, with no events added, if `info` is malformed or fits no event.
std::shared_ptr<const Setup> set_up(Input& input, const AuxtraceInfo& info, const std::optional<TimeConv>& conversion);

}  // namespace perfmill::format::spe
