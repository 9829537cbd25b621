#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "base/huge_pages.hpp"

namespace perfmill::analysis {

/// An address, whatever process ran it: the number of a binary, from 1, above an offset in that binary.
using CodePlace = std::uint64_t;
inline constexpr unsigned kPlaceOffsetBits = 40;
inline constexpr std::uint64_t kPlaceOffsets = std::uint64_t{1} << kPlaceOffsetBits;
// These belong to no binary.
inline constexpr CodePlace kElsewhere = 0;
inline constexpr CodePlace kNoEnd = 1;
inline constexpr CodePlace kSampled = 2;

/// A taken branch, and the range from its target to the next branch. One key for both halves the lookups.
struct Trace {
  CodePlace from = 0;
  CodePlace to = 0;
  CodePlace end = 0;  ///< kNoEnd for the newest branch. kSampled if `to` is a sample's address, and there is no branch.
  std::uint64_t count = 0;
  std::uint64_t mispredicted = 0;

  std::uint64_t hash() const {
    const std::uint64_t sum = from * 0x9e3779b97f4a7c15 + to * 0xc2b2ae3d27d4eb4f + end * 0xff51afd7ed558ccd;
    return ((sum ^ (sum >> 32)) * 0x9e3779b97f4a7c15) >> 32;
  }
};

/// Sums traces. They lie in the slots themselves, so that adding one touches one place in memory.
class TraceTable {
 public:
  std::size_t size() const { return size_; }
  void prefetch(std::uint64_t hash) const { __builtin_prefetch(&slots_[hash & mask_]); }

  /// Makes room for so many calls of add().
  void reserve(std::size_t more) {
    if (2 * (size_ + more) > mask_) [[unlikely]]
      grow(size_ + more);
  }

  void add(const Trace& trace, std::uint64_t hash) {
    for (std::size_t at = hash;; ++at) {
      Trace& slot = slots_[at & mask_];
      if (((slot.from ^ trace.from) | (slot.to ^ trace.to) | (slot.end ^ trace.end)) == 0 && slot.count != 0) {
        slot.count += trace.count;
        slot.mispredicted += trace.mispredicted;
        return;
      }
      if (slot.count != 0) continue;
      slot = trace;
      ++size_;
      return;
    }
  }

  /// Leaves the other table empty.
  void take_from(TraceTable& other) {
    // Traces come in the order of their hashes, and so would pile up in a smaller table.
    if (mask_ < other.mask_) std::swap(*this, other);
    for (Trace& trace : other.slots_) {
      if (trace.count == 0) continue;
      reserve(1);
      add(trace, trace.hash());
      trace = {};
    }
    other.size_ = 0;
  }

  /// In no order.
  std::vector<Trace> traces() && {
    std::erase_if(slots_, [](const Trace& trace) { return trace.count == 0; });
    return std::move(slots_);
  }

 private:
  [[gnu::noinline]] void grow(std::size_t size) {
    while (2 * size > mask_) mask_ = 2 * mask_ + 1;
    std::vector<Trace> larger = base::large_table<Trace>(mask_ + 1);
    larger.resize(mask_ + 1);
    size_ = 0;
    for (const Trace& trace : std::exchange(slots_, std::move(larger))) {
      if (trace.count != 0) add(trace, trace.hash());
    }
  }

  std::size_t mask_ = 255;
  std::size_t size_ = 0;
  std::vector<Trace> slots_ = std::vector<Trace>(mask_ + 1);
};

}  // namespace perfmill::analysis
