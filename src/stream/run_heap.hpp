#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "stream/batch_source.hpp"
#include "stream/segment.hpp"

namespace perfmill::stream {

/// A batch in the making.
class Outlet {
 public:
  /// Few enough to stay in a core's cache, and enough to make handing a batch over cheap.
  static constexpr std::size_t kMostRecords = 4096;
  static constexpr std::size_t kMostBytes = 256 << 10;

  Outlet(Records& records, Owners& owners, std::size_t most_bytes = kMostBytes)
      : records_(records), owners_(owners), bytes_left_(static_cast<std::ptrdiff_t>(most_bytes)) {}

  bool is_full() const { return records_.size() >= kMostRecords || bytes_left_ <= 0; }
  /// Makes more room in a full outlet that has only a few large records, such as samples with stack dumps. Workers
  /// wait for each other less if a batch has enough samples to even out their costs.
  bool widen() {
    constexpr std::size_t kFewRecords = 100;
    constexpr int kMostWidenings = 3;
    if (records_.size() >= kFewRecords || widenings_ == kMostWidenings) return false;
    ++widenings_;
    bytes_left_ += kMostBytes;
    return !is_full();
  }

 private:
  friend class RunHeap;

  Records& records_;
  Owners& owners_;
  std::ptrdiff_t bytes_left_;
  int widenings_ = 0;
  std::uint64_t number_ = 0;
};

/// Merges sorted runs of records that are in memory. Only their frames move.
class RunHeap {
 public:
  bool empty() const { return heap_.empty(); }
  Moment top() const { return heap_.front().key; }

  /// `charge` is what the run counts for in charged_bytes() until it is used up.
  void add(format::Chunk run, std::size_t charge);
  std::size_t charged_bytes() const { return charged_bytes_; }
  /// Moves the runs that have a charge to a heap of their own.
  RunHeap take_charged();
  /// An empty vector, with room if a used-up run has left one.
  Records spare_records();

  /// Moves records in order, up to and including `limit`, until the outlet is full or a run is used up.
  /// The top one must be due.
  void merge_into(Outlet& outlet, Moment limit);
  /// The same from the top run alone, whatever the others hold. It takes at least one.
  void pour_into(Outlet& outlet, Moment limit);

 private:
  struct Run {
    format::Chunk chunk;
    const Record* next = nullptr;
    const Record* end = nullptr;
    std::size_t charge = 0;
    std::uint64_t shared_with = 0;  ///< The last batch that got a share in its owner.
  };
  struct Entry {
    Moment key;
    Run* run = nullptr;
  };

  void push(Run run);
  void merge_pair(Outlet& outlet, Moment limit);
  void share_owner(Run& run, Outlet& outlet);
  /// Restores the heap after its top run has moved on.
  void settle_top();
  void retire_top();

  std::vector<Entry> heap_;
  std::deque<Run> runs_;
  std::vector<Run*> idle_;  ///< Used up, but their vectors have room.
  std::uint64_t batches_ = 0;
  std::size_t charged_bytes_ = 0;
};

}  // namespace perfmill::stream
