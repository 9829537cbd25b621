#pragma once

#include <vector>

#include "base/index_table.hpp"
#include "perfmill/profile.hpp"

namespace perfmill::analysis {

using base::hash_of;
using base::Index;
using base::IndexTable;
using base::kNone;

/// Remembers a number for each recent Location::key of one StackResolver.
class KeyCache {
 public:
  template <class Find>
  Index of(std::uint64_t key, Find find) {
    Slot& slot = slots_[key % kSlots];
    const auto round = static_cast<std::uint32_t>(key / kSlots);
    if (slot.round != round) [[unlikely]] {
      slot = {round, find()};
    }
    return slot.number;
  }

 private:
  static constexpr std::size_t kSlots = 1 << 16;
  struct Slot {
    std::uint32_t round = ~std::uint32_t{0};  ///< The rest of the key. Keys count up, and never reach 2^48.
    Index number = 0;
  };

  std::vector<Slot> slots_ = std::vector<Slot>(kSlots);
};

}  // namespace perfmill::analysis
