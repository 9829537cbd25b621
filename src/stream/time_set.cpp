#include "stream/time_set.hpp"

#include <cmath>

#include "perfmill/metadata.hpp"

namespace perfmill::stream {
namespace {

/// Both ends are empty if no sample has a time.
TimeRange find_sample_times(const Recording& recording) {
  const std::optional<SampleTimes>& stored = recording.metadata().sample_times;
  if (stored && stored->first_ns != 0 && stored->first_ns <= stored->last_ns &&
      detail::is_clock_time(stored->last_ns)) {
    return {stored->first_ns, stored->last_ns};
  }
  if (!recording.can_be_reread()) {
    throw Error(ErrorCode::unsupported,
                "cannot select by percentages of the time, as a pipe does not tell when its last sample comes; give "
                "seconds, or save the recording to a file first");
  }
  TimeRange times;
  for (const Record& record : recording.records(Order::file)) {
    if (record.type() == RecordType::sample) cover_sample(record, times);
  }
  return times;
}

void add_percentages(std::span<const PercentRange> parts, const Recording& recording,
                     std::vector<TimeSet::Range>& out) {
  if (parts.empty()) return;
  if (!std::ranges::all_of(
          parts, [](PercentRange part) { return 0 <= part.first && part.first <= part.last && part.last <= 100; })) {
    throw Error(ErrorCode::invalid_argument, "a range of percentages must ascend, from 0 at least to 100 at most");
  }
  const TimeRange whole = find_sample_times(recording);
  const std::uint64_t start = whole.first.value_or(0);
  const auto length = static_cast<double>(whole.last.value_or(0) - start);
  const auto time_at = [&](double percent) {
    return start + static_cast<std::uint64_t>(std::round(percent / 100 * length));
  };
  for (const PercentRange& part : parts) {
    const std::uint64_t first = part.first == 0 ? 0 : time_at(part.first);
    if (part.last == 100) {
      out.push_back({first, TimeSet::kOpenEnd});
    } else if (const std::uint64_t next = time_at(part.last); next > first) {
      out.push_back({first, next - 1});
    }
  }
}

TimeSet::Range with_both_ends(const TimeRange& range) {
  return {range.first.value_or(0), range.last.value_or(TimeSet::kOpenEnd)};
}

}  // namespace

TimeSet::TimeSet(const Selection& selection, const Recording& recording) {
  std::vector<Range> items;
  if (selection.time_ranges.empty() && selection.time_percentages.empty()) items.emplace_back();
  for (const TimeRange& range : selection.time_ranges) items.push_back(with_both_ends(range));
  add_percentages(selection.time_percentages, recording, items);
  std::ranges::sort(items, {}, &Range::first);

  ranges_.clear();
  const Range bounds = with_both_ends(selection.time);
  for (const Range& item : items) {
    const Range range{std::max(item.first, bounds.first), std::min(item.last, bounds.last)};
    if (range.first > range.last) continue;
    if (ranges_.empty() || (range.first > ranges_.back().last && range.first - ranges_.back().last > 1)) {
      ranges_.push_back(range);
    } else {
      ranges_.back().last = std::max(ranges_.back().last, range.last);
    }
  }
}

void cover_sample(const Record& sample, TimeRange& times) {
  const std::optional<std::uint64_t> time = sample.time();
  if (!time || !detail::is_clock_time(*time)) return;
  times = {std::min(*time, times.first.value_or(*time)), std::max(*time, times.last.value_or(*time))};
}

}  // namespace perfmill::stream
