#include "symbols/elf/unit_addresses.hpp"

#include <algorithm>

namespace perfmill::symbols {

UnitAddresses::UnitAddresses(std::vector<RangeMap::Range> ranges) {
  if (!std::ranges::is_sorted(ranges, {}, &RangeMap::Range::number)) {
    std::ranges::sort(ranges, {}, &RangeMap::Range::number);
  }
  for (RangeMap::Range& range : ranges) {
    if (offsets_.empty() || offsets_.back() != range.number) offsets_.push_back(range.number);
    range.number = offsets_.size();
  }
  // Of several units that had a copy of one function, the linker kept the first's.
  for (RangeMap::Range& range : ranges) range.number = offsets_.size() - range.number;
  from_last_ = RangeMap(std::move(ranges));
}

UnitAddresses UnitAddresses::listed_in(Bytes section, bool swapped, CodeBounds code) {
  std::vector<RangeMap::Range> ranges;
  for (DwarfCursor in(section, 0, swapped); !in.at_end();) {
    const std::uint64_t set_start = in.offset();
    const auto [length, offset_size] = read_initial_length(in);
    DwarfCursor set = in.take(length);
    const std::uint64_t version = set.fixed(2);
    const std::uint64_t unit = set.fixed(offset_size);
    const auto address_size = static_cast<unsigned>(set.fixed(1));
    const std::uint64_t segment_size = set.fixed(1);
    if (version != 2 || (address_size != 4 && address_size != 8) || segment_size != 0) continue;
    set.take((set_start - set.offset()) % (std::uint64_t{2} * address_size));  // Pairs are aligned to their size.
    // A pair of zeros should end the set, but may stand for discarded code too.
    while (!set.at_end()) {
      const std::uint64_t start = set.fixed(address_size);
      const std::uint64_t end = start + set.fixed(address_size);
      if (start < end && code.contains(start) && !set.has_failed()) ranges.push_back({start, end, unit});
    }
  }
  return UnitAddresses(std::move(ranges));
}

std::optional<std::size_t> UnitAddresses::find(std::uint64_t address) const {
  const std::optional<std::size_t> number = from_last_.find(address);
  return number ? std::optional(offsets_.size() - 1 - *number) : std::nullopt;
}

}  // namespace perfmill::symbols
