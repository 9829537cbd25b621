#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "perfmill/symbols.hpp"

namespace perfmill::exporting {

/// Keeps the bytes that an exporter makes of each location of one StackResolver, in bounded memory.
class LocationCache {
 public:
  /// Gives `take(std::string_view)` the bytes of each location in turn. For one that is not known,
  /// `make(const Location&, std::string&)` appends them first; there must be some.
  template <class Make, class Take>
  void for_each(std::span<const Location* const> locations, Make make, Take take) {
    if (bytes_.size() > kMostBytes) {
      bytes_.clear();
      std::ranges::fill(slots_, Slot());
    }
    // Each step misses the processor's nearest caches. Taken for all locations at once, the misses overlap.
    for (const Location* const location : locations) __builtin_prefetch(&slots_[location->key % kSlots]);
    found_.resize(locations.size());
    for (std::size_t index = 0; index < locations.size(); ++index) {
      const Location& location = *locations[index];
      Slot& slot = slots_[location.key % kSlots];
      if (slot.size == 0 || slot.key != location.key) [[unlikely]] {
        const std::size_t start = bytes_.size();
        make(location, bytes_);
        slot = {location.key, static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(bytes_.size() - start)};
      }
      for (std::size_t at = 0; at < slot.size; at += kCacheLine) __builtin_prefetch(&bytes_[slot.start + at]);
      found_[index] = slot;
    }
    for (const Slot& slot : found_) take(std::string_view(bytes_.data() + slot.start, slot.size));
  }

 private:
  static constexpr std::size_t kSlots = 1 << 16;
  static constexpr std::size_t kMostBytes = std::size_t{6} << 20;
  static constexpr std::size_t kCacheLine = 64;

  struct Slot {
    std::uint64_t key = 0;
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };

  std::vector<Slot> slots_ = std::vector<Slot>(kSlots);
  std::string bytes_;
  std::vector<Slot> found_;
};

}  // namespace perfmill::exporting
