#include "format/events/attribution.hpp"

#include <algorithm>

#include "format/records/kernel_record_check.hpp"

namespace perfmill::format {
namespace {

void add_once(std::vector<std::uint8_t>& places, std::uint8_t place) {
  if (std::ranges::find(places, place) == places.end()) places.push_back(place);
}

/// Calls `try_place` for each possible offset of the id. Returns the layout found, or null if two offsets disagree.
template <class Trial>
const Layout* only_match(const std::vector<std::uint8_t>& places, Trial try_place) {
  const Layout* match = nullptr;
  for (const std::uint8_t place : places) {
    const Layout* const layout = place != Layout::kAbsent ? try_place(place) : nullptr;
    if (layout == nullptr) continue;
    if (match != nullptr) return nullptr;
    match = layout;
  }
  return match;
}

bool ends_in_zeros(Bytes record, std::size_t count) {
  return count + kHeaderSize <= record.size() &&
         std::ranges::all_of(record.last(count), [](std::byte byte) { return byte == std::byte{0}; });
}

}  // namespace

void Attribution::set_layout(std::size_t event, const Layout& layout) {
  layouts_.resize(std::max(layouts_.size(), event + 1));
  layouts_[event] = &layout;
  first_ = layouts_[0];
  add_once(sample_places_, layout.in_sample(Slot::id));
  add_once(trailer_places_, layout.in_trailer(Slot::id));
}

const Layout* Attribution::of_sample_by_trial(Bytes sample) const {
  return only_match(sample_places_, [&](std::size_t place) -> const Layout* {
    const IdMap::Entry* const entry = place + 8 <= sample.size() ? ids_.find(id_at(&sample[place])) : nullptr;
    if (entry == nullptr) return nullptr;
    const Layout& layout = *layouts_[entry->event];
    const bool fits = layout.in_sample(Slot::id) == place && sample_size(layout, sample, swapped_) == sample.size();
    return fits ? &layout : nullptr;
  });
}

const Layout* Attribution::of_other(RecordType type, Bytes record, std::uint64_t offset) const {
  if (offset < sole_until_) return first_;
  if (trailer_places_.size() != 1) return of_other_by_trial(type, record);
  const std::size_t place = trailer_places_[0];
  if (place == Layout::kAbsent) return first_->trailer_size == 0 && type != RecordType::read ? first_ : nullptr;
  if (place + kHeaderSize > record.size()) return nullptr;
  // Records that perf synthesizes carry id 0, and have the first event's layout.
  const std::uint64_t id = id_at(record.last(place).data());
  return id == 0 ? first_ : of_id(id);
}

const Layout* Attribution::of_other_by_trial(RecordType type, Bytes record) const {
  const auto fits = [&](const Layout& layout) {
    return layout.trailer_size + kHeaderSize <= record.size() &&
           kernel_record_fit(type, record.first(record.size() - layout.trailer_size), &layout, swapped_) != Fit::none;
  };
  const Layout* const match = only_match(trailer_places_, [&](std::size_t place) -> const Layout* {
    if (place + kHeaderSize > record.size()) return nullptr;
    const IdMap::Entry* const entry = ids_.find(id_at(record.last(place).data()));
    if (entry == nullptr) return nullptr;
    const Layout& layout = *layouts_[entry->event];
    return layout.in_trailer(Slot::id) == place && fits(layout) ? &layout : nullptr;
  });
  if (match != nullptr) return match;
  return ends_in_zeros(record, first_->trailer_size) && fits(*first_) ? first_ : nullptr;
}

}  // namespace perfmill::format
