#pragma once

#include <functional>

#include "perfmill/profile.hpp"
#include "perfmill/spans.hpp"

namespace perfmill::detail {

/// What a flame graph's timeline needs beside its Profile, whose threads and stacks it refers to.
struct Timeline {
  /// The part of a wait that follows its first slice, and is in no entry. It counts in the made events' periods.
  struct LongWait {
    Profile::Index thread = 0;
    Profile::Index stack = 0;
    std::uint64_t begin = 0;  ///< In nanoseconds from Profile::time, as is `end`.
    std::uint64_t end = 0;
  };

  std::vector<LongWait> long_waits;
  /// The nanoseconds that threads were in these states, by thread and slice. Their events and stacks mean nothing.
  std::vector<Profile::Entry> running;
  std::vector<Profile::Entry> runnable;
  bool has_one_clock = true;  ///< If not, as with several runs, no span has a place.
};

}  // namespace perfmill::detail

namespace perfmill::analysis {

/// Asks a profile with ProfileOptions::off_cpu for the wall-clock event and a Timeline too.
struct TimelineRequest {
  detail::Timeline& result;
  /// Gets each span of any kind, one at a time.
  std::function<void(const Span&, const Recordings::Run&)> on_span;
  /// A wait takes an entry in each of its slices. Once waits have added this many entries beyond their first slices,
  /// further waits go on in Timeline::long_waits.
  std::uint64_t most_wait_entries = 250'000;
};

}  // namespace perfmill::analysis
