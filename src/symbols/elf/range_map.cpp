#include "symbols/elf/range_map.hpp"

#include <algorithm>
#include <queue>

namespace perfmill::symbols {

RangeMap::RangeMap(std::vector<Range> ranges) {
  if (!std::ranges::is_sorted(ranges, {}, &Range::start)) std::ranges::sort(ranges, {}, &Range::start);
  const auto is_lower = [](const Range& a, const Range& b) { return a.number < b.number; };
  std::priority_queue<Range, std::vector<Range>, decltype(is_lower)> begun(is_lower);

  disjoint_.reserve(ranges.size());
  std::uint64_t position = 0;
  for (auto next = ranges.begin(); next != ranges.end() || !begun.empty();) {
    if (begun.empty()) position = next->start;
    for (; next != ranges.end() && next->start == position; ++next) begun.push(*next);
    while (!begun.empty() && begun.top().end <= position) begun.pop();
    if (begun.empty()) continue;

    const std::uint64_t end = next == ranges.end() ? begun.top().end : std::min(begun.top().end, next->start);
    disjoint_.push_back({position, end, begun.top().number});
    position = end;
  }
  disjoint_.shrink_to_fit();
}

std::optional<std::size_t> RangeMap::find(std::uint64_t address) const {
  const auto found = std::ranges::upper_bound(disjoint_, address, {}, &Range::end);
  if (found == disjoint_.end() || address < found->start) return std::nullopt;
  return found->number;
}

}  // namespace perfmill::symbols
