#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "perfmill/recording.hpp"

namespace perfmill::stream {

/// The times that a Selection takes, in nanoseconds.
class TimeSet {
 public:
  static constexpr std::uint64_t kOpenEnd = std::numeric_limits<std::uint64_t>::max();

  /// Both ends are included.
  struct Range {
    std::uint64_t first = 0;
    std::uint64_t last = kOpenEnd;
  };

  /// All times.
  TimeSet() = default;
  /// Percentages may take a pass. Throws Error (unsupported) if the recording allows none.
  TimeSet(const Selection& selection, const Recording& recording);

  /// In order, and apart from each other.
  std::span<const Range> ranges() const { return ranges_; }
  /// Those that have not ended before `time`.
  std::span<const Range> ranges_from(std::uint64_t time) const {
    return {std::ranges::lower_bound(ranges_, time, {}, &Range::last), ranges_.end()};
  }
  bool contains(std::uint64_t time) const {
    for (const Range& range : ranges_.size() > kFewRanges ? ranges_from(time) : ranges()) {
      if (time <= range.last) return time >= range.first;
    }
    return false;
  }
  bool ends_before(std::uint64_t time) const { return ranges_.empty() || ranges_.back().last < time; }
  bool is_everything() const { return ranges_.size() == 1 && ranges_[0].first == 0 && ranges_[0].last == kOpenEnd; }

 private:
  static constexpr std::size_t kFewRanges = 4;

  std::vector<Range> ranges_{Range{0, kOpenEnd}};
};

/// Widens `times` to the sample's. Off-CPU totals have made-up times, which do not count.
void cover_sample(const Record& sample, TimeRange& times);

}  // namespace perfmill::stream
