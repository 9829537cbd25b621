#include "symbols/stack/dump_gauge.hpp"

#include <algorithm>

namespace perfmill::symbols {

void DumpGauge::add(std::int32_t tid, std::uint64_t stack_pointer, const UserStack& dump, StackEnd end) {
  constexpr unsigned kRegionBits = 26;
  const bool was_too_small =
      end == StackEnd::stack_dump_exhausted && !dump.bytes.empty() && dump.bytes.size() == dump.capacity;
  if (!was_too_small && end != StackEnd::complete) return;
  Extent& extent = extents_[{tid, stack_pointer >> kRegionBits}];
  if (was_too_small) {
    ++full_dumps_;
    extent.deepest_cut = std::min(extent.deepest_cut, stack_pointer);
  } else {
    extent.top = std::min(extent.top, stack_pointer + dump.bytes.size());
  }
}

void DumpGauge::add(const DumpGauge& other) {
  full_dumps_ += other.full_dumps_;
  for (const auto& [key, theirs] : other.extents_) {
    Extent& ours = extents_[key];
    ours = {std::min(ours.deepest_cut, theirs.deepest_cut), std::min(ours.top, theirs.top)};
  }
}

FullDumps DumpGauge::result() const {
  std::uint64_t enough = 0;
  for (const auto& [key, extent] : extents_) {
    if (extent.deepest_cut == kUnknown) continue;
    if (extent.top == kUnknown || extent.top <= extent.deepest_cut) return {.stacks = full_dumps_};
    enough = std::max(enough, extent.top - extent.deepest_cut);
  }
  return {full_dumps_, enough};
}

}  // namespace perfmill::symbols
