#pragma once

#include <cstdint>
#include <deque>

#include "perfmill/record.hpp"

namespace perfmill::stream {

/// Works out from FINISHED_ROUND up to which time a stream can be delivered.
///
/// The marker promises that nothing after the next marker is older than the newest record before this one. As the
/// promise is sometimes broken, a round is let go only when a good deal more has been read.
class Horizon {
 public:
  /// Says whether the horizon has moved.
  bool see(const Record& record) {
    bytes_ += frame_of(record).size + sizeof(Record);
    if (detail::is_clock_time(frame_of(record).time)) newest_ = std::max(newest_, frame_of(record).time);
    return !frame_of(record).has(detail::RecordFrame::kSample) && record.type() == RecordType::finished_round &&
           end_round();
  }
  std::uint64_t time() const { return time_; }
  /// The latest real time of all records so far.
  std::uint64_t newest() const { return newest_; }
  void advance_to(std::uint64_t time) { time_ = std::max(time_, time); }

 private:
  static constexpr std::uint64_t kSlackBytes = 8 << 20;
  static constexpr std::uint64_t kSlackNanoseconds = 10'000'000'000;
  /// Rounds can be tiny, and are remembered only this far apart.
  static constexpr std::uint64_t kStepsInSlack = 32;

  struct Mark {
    std::uint64_t bytes = 0;
    std::uint64_t newest = 0;
  };

  bool is_past(const Mark& mark, std::uint64_t fraction) const {
    return bytes_ - mark.bytes >= kSlackBytes / fraction || newest_ - mark.newest >= kSlackNanoseconds / fraction;
  }

  bool end_round() {
    bool moved = false;
    for (; !marks_.empty() && is_past(marks_.front(), 1); marks_.pop_front()) {
      advance_to(marks_.front().newest);
      moved = true;
    }
    if (newest_ != 0 && (marks_.empty() || is_past(marks_.back(), kStepsInSlack))) marks_.push_back({bytes_, newest_});
    return moved;
  }

  std::deque<Mark> marks_;
  std::uint64_t bytes_ = 0;
  std::uint64_t newest_ = 0;
  std::uint64_t time_ = 0;
};

}  // namespace perfmill::stream
