#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "base/huge_pages.hpp"
#include "perfmill/error.hpp"

namespace perfmill::base {

using Index = std::uint32_t;
inline constexpr Index kNone = ~Index{0};

/// The index that the next row will have.
Index next_index(const auto& rows) {
  if (rows.size() >= kNone) throw Error(ErrorCode::limit, "a table would have more than 2^32 rows");
  return static_cast<Index>(rows.size());
}

constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 32);
}

template <class... Values>
constexpr std::uint32_t hash_of(Values... values) {
  std::uint64_t hash = 1;
  ((hash = mix(hash, values)), ...);
  return static_cast<std::uint32_t>(hash);
}

/// A hash table from a hash to a row number. The caller stores the rows, so a slot takes only eight bytes.
class IndexTable {
 public:
  void prefetch(std::uint32_t hash) const { __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]); }

  /// The first row with this hash, or kNone.
  Index guess(std::uint32_t hash) {
    return probe(hash, [](Index /*row*/) { return true; }).row;
  }

  /// The row with this hash that `matches` accepts, or kNone.
  template <class Matches>
  Index find(std::uint32_t hash, Matches matches) {
    return probe(hash, matches).row;
  }
  /// The same, but if there is none, `fresh` becomes that row.
  template <class Matches>
  Index find_or_add(std::uint32_t hash, Index fresh, Matches matches) {
    if (3 * size_ >= 2 * slots_.size()) grow();
    Slot& slot = probe(hash, matches);
    if (slot.row == kNone) {
      slot = {hash, fresh};
      ++size_;
    }
    return slot.row;
  }

 private:
  struct Slot {
    std::uint32_t hash = 0;
    Index row = kNone;
  };

  template <class Matches>
  Slot& probe(std::uint32_t hash, Matches matches) {
    for (std::size_t at = hash;; ++at) {
      Slot& slot = slots_[at & (slots_.size() - 1)];
      if (slot.row == kNone || (slot.hash == hash && matches(slot.row))) return slot;
    }
  }

  void grow() {
    std::vector<Slot> larger = large_table<Slot>(2 * slots_.size());
    larger.resize(2 * slots_.size());
    for (const Slot& slot : std::exchange(slots_, std::move(larger))) {
      if (slot.row != kNone) probe(slot.hash, [](Index /*row*/) { return false; }) = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::size_t size_ = 0;
};

}  // namespace perfmill::base
