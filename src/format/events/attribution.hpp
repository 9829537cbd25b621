#pragma once

#include <cstdint>
#include <vector>

#include "format/events/id_map.hpp"
#include "format/records/sample_layout.hpp"
#include "perfmill/record_type.hpp"

namespace perfmill::format {

/// Finds the layout, and so the event, of a kernel record by its id. Lookups return null if the event is unknown.
class Attribution {
 public:
  explicit Attribution(bool swapped) : swapped_(swapped) {}

  /// Adds the next event, or replaces a known event's layout with one that has the id at the same offset.
  void set_layout(std::size_t event, const Layout& layout);
  const Layout& layout(std::size_t event) const { return *layouts_[event]; }
  IdMap& ids() { return ids_; }
  const IdMap& ids() const { return ids_; }

  /// Records before `offset` belong to the first event, whatever their id, as no other had been declared yet.
  void end_sole_event_at(std::uint64_t offset) { sole_until_ = offset; }

  const Layout* of_sample(Bytes sample, std::uint64_t offset) const {
    if (offset < sole_until_) return first_;
    if (sample_places_.size() != 1) return of_sample_by_trial(sample);
    const std::size_t place = sample_places_[0];
    return place != Layout::kAbsent && place + 8 <= sample.size() ? of_id(id_at(&sample[place])) : nullptr;
  }
  const Layout* of_other(RecordType type, Bytes record, std::uint64_t offset) const;

 private:
  std::uint64_t id_at(const std::byte* at) const { return detail::load<std::uint64_t>(at, swapped_); }
  const Layout* of_id(std::uint64_t id) const {
    const IdMap::Entry* const entry = ids_.find(id);
    return entry != nullptr ? layouts_[entry->event] : nullptr;
  }
  const Layout* of_sample_by_trial(Bytes sample) const;
  const Layout* of_other_by_trial(RecordType type, Bytes record) const;

  bool swapped_;
  const Layout* first_ = nullptr;
  std::uint64_t sole_until_ = ~std::uint64_t{0};
  std::vector<const Layout*> layouts_;
  IdMap ids_;
  /// The distinct offsets of the id among the events. There are several only if layouts differ and lack IDENTIFIER.
  std::vector<std::uint8_t> sample_places_;
  std::vector<std::uint8_t> trailer_places_;
};

}  // namespace perfmill::format
