#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>

#include "io/pipe.hpp"

namespace perfmill::stream {

/// Lets the rounds of a slow live pipe go, for which the Horizon's slack could take hours to come.
///
/// perf sleeps only once it has found all its buffers empty. So when it has kept us waiting between rounds for a second
/// in all, nothing older than what came before that second is still under way. No other waiting counts: a copy that
/// stalls amid a round says nothing about the recorder.
class SilenceTimer {
 public:
  /// For when all that the pipe gave has been seen, ends with a round, and reaches up to the time `newest`.
  /// Waits until the pipe has more, or else gives a time up to which records can be delivered.
  std::optional<std::uint64_t> wait(io::Pipe& pipe, std::uint64_t newest) {
    for (;;) {
      if (newest > marked_ && (marks_.empty() || waited_ - marks_.back().waited >= kStep)) {
        marks_.push_back({waited_, newest});
        marked_ = newest;
      }
      if (!marks_.empty() && waited_ - marks_.front().waited >= kLimit) {
        const std::uint64_t time = marks_.front().newest;
        marks_.pop_front();
        return time;
      }
      const Clock::time_point start = Clock::now();
      const bool has_input = pipe.await_input();
      // A longer wait means that we did not run, as after Ctrl-Z, and perhaps neither did the recorder.
      waited_ += std::min<Clock::duration>(Clock::now() - start, kStep);
      if (has_input) return std::nullopt;
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::seconds kLimit{1};
  static constexpr std::chrono::milliseconds kStep{100};

  struct Mark {
    Clock::duration waited;
    std::uint64_t newest;
  };

  std::deque<Mark> marks_;
  Clock::duration waited_{};
  std::uint64_t marked_ = 0;
};

}  // namespace perfmill::stream
