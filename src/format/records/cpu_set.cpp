#include "perfmill/cpu_set.hpp"

#include <algorithm>

#include "base/parse.hpp"
#include "format/limits.hpp"

namespace perfmill {

CpuSet CpuSet::parse(std::string_view list) {
  std::vector<Range> ranges;
  for (list = base::trimmed(list); !list.empty();) {
    std::string_view item = base::take_until(list, ',');
    const bool is_range = item.find('-') != std::string_view::npos;
    const auto first = base::to_number<std::uint32_t>(base::take_until(item, '-'));
    const auto last = is_range ? base::to_number<std::uint32_t>(item) : first;
    if (!first || !last || *first > *last) throw Error(ErrorCode::invalid_argument, "a list of CPUs is malformed");
    ranges.push_back({*first, *last});
  }
  // In ascending order every insertion is at the end.
  std::sort(ranges.begin(), ranges.end(), [](Range a, Range b) { return a.first < b.first; });
  CpuSet set;
  for (const Range& range : ranges) set.insert(range.first, range.last);
  return set;
}

void CpuSet::insert(std::uint32_t first, std::uint32_t last) {
  if (first > last) return;
  format::kCpuLimit.check(std::uint64_t{last} + 1);
  // Ranges that overlap or touch the new one are merged with it.
  const auto begin = std::partition_point(ranges_.begin(), ranges_.end(), [&](Range r) { return r.last + 1 < first; });
  const auto end = std::partition_point(begin, ranges_.end(), [&](Range r) { return r.first <= last + 1; });
  if (begin != end) {
    first = std::min(first, begin->first);
    last = std::max(last, std::prev(end)->last);
  }
  ranges_.insert(ranges_.erase(begin, end), {first, last});
}

bool CpuSet::contains(std::uint32_t cpu) const {
  const auto range = std::partition_point(ranges_.begin(), ranges_.end(), [&](Range r) { return r.last < cpu; });
  return range != ranges_.end() && range->first <= cpu;
}

std::size_t CpuSet::size() const {
  std::size_t size = 0;
  for (const Range& range : ranges_) size += range.last - range.first + 1;
  return size;
}

std::vector<std::uint32_t> CpuSet::cpus() const {
  std::vector<std::uint32_t> cpus;
  for (const Range& range : ranges_) {
    for (std::uint32_t cpu = range.first; cpu <= range.last; ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

std::string CpuSet::to_string() const {
  std::string list;
  for (const Range& range : ranges_) {
    if (!list.empty()) list += ',';
    list += std::to_string(range.first);
    if (range.last != range.first) list += '-' + std::to_string(range.last);
  }
  return list;
}

}  // namespace perfmill
