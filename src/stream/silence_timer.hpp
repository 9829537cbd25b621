#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>

#include "io/pipe.hpp"

namespace perfmill::stream {

/// Advances the Horizon of a slow live pipe, where the Horizon's own margin could take hours to fill. perf sleeps only
/// when all its buffers are empty. So after a total of one second of waiting between rounds, no record older than those
/// read before that second can still come. Waiting within a round does not count: a stalled copy says nothing about the
/// recorder.
class SilenceTimer {
 public:
  /// Call it when all input is consumed and ends with FINISHED_ROUND; `newest` is the latest time read. Returns a time
  /// up to which records can be delivered, or nothing as soon as the pipe has more.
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
      // A wait longer than kStep means that this process was stopped, as by Ctrl-Z, and perhaps the recorder too.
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
