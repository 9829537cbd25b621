#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace perfmill::format {

/// Maps an event id to its descriptor. It uses open addressing, as every record needs a lookup.
class IdMap {
 public:
  struct Entry {
    static constexpr std::uint32_t kFree = ~std::uint32_t{0};

    std::uint64_t id = 0;
    std::uint32_t event = kFree;
    std::uint32_t descriptor = 0;
  };

  std::size_t size() const { return size_; }

  const Entry* find(std::uint64_t id) const {
    const Entry& entry = slots_[slot_of(id)];
    return entry.event != Entry::kFree ? &entry : nullptr;
  }

  /// Does nothing if the id already has an entry.
  void insert(const Entry& entry) {
    if (2 * (size_ + 1) > slots_.size()) grow();
    Entry& slot = slots_[slot_of(entry.id)];
    if (slot.event != Entry::kFree) return;
    slot = entry;
    ++size_;
  }

 private:
  std::size_t slot_of(std::uint64_t id) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = (id * multiplier_) >> std::countl_zero(std::uint64_t{mask});
    while (slots_[slot].event != Entry::kFree && slots_[slot].id != id) slot = (slot + 1) & mask;
    return slot;
  }

  void grow() {
    std::vector<Entry> old(2 * slots_.size());
    old.swap(slots_);
    // Seeded with a heap address, so that a crafted file cannot choose ids that collide.
    multiplier_ = kGoldenRatio ^ ((reinterpret_cast<std::uintptr_t>(slots_.data()) * kGoldenRatio) >> 20 << 1);
    for (const Entry& entry : old) {
      if (entry.event != Entry::kFree) slots_[slot_of(entry.id)] = entry;
    }
  }

  static constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

  std::vector<Entry> slots_ = std::vector<Entry>(16);
  std::size_t size_ = 0;
  std::uint64_t multiplier_ = kGoldenRatio;
};

}  // namespace perfmill::format
