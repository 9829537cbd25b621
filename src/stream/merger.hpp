#pragma once

#include <functional>
#include <optional>
#include <queue>
#include <vector>

#include "stream/run_heap.hpp"
#include "stream/spill.hpp"

namespace perfmill::stream {

/// Puts segments in time or causal order. Those on disk are read only when their first record is due, so memory
/// follows how many overlap in time. Above the budget it becomes an external merge sort.
class Merger {
 public:
  Merger(format::Input& input, const ReadOptions& options);

  /// Remembers where the segment is in its file, and reads it again when it is due.
  void add_stored(const Segment& segment);
  /// Keeps the segment's records, which `owner` keeps alive.
  void add_resident(const Segment& segment, std::shared_ptr<const void> owner);

  /// Gives records up to and including `limit`, until the batch is full; false if there are none.
  bool fill(Records& records, Owners& owners, Moment limit);

 private:
  struct Waiting {
    Outline outline;
    format::Extent extent;
    bool is_spilled = false;

    bool operator>(const Waiting& other) const { return outline.first > other.outline.first; }
  };
  template <class T>
  using MinHeap = std::priority_queue<T, std::vector<T>, std::greater<>>;

  void wait(const Waiting& waiting);
  bool is_due(Moment limit) const;
  /// Says whether the segment could go straight to `records`, as it needs no ordering.
  bool load_next(Records& records, Owners& owners, Moment limit);
  void activate(format::Chunk chunk, const Outline& outline, std::size_t charge);
  void spill();
  void pour_causally(Outlet& outlet, Moment limit);
  Moment next_barrier() const { return barriers_.empty() ? Moment::last() : barriers_.top(); }

  format::Input& input_;
  format::ProgressMeter meter_;
  bool is_causal_;
  std::size_t budget_;
  std::optional<Waiting> growing_;
  MinHeap<Waiting> waiting_;
  RunHeap active_;
  /// For causal order: those of the active runs, and the first of each waiting segment. Some are in it twice.
  MinHeap<Moment> barriers_;
  Spill spill_;
  Records scratch_;
};

}  // namespace perfmill::stream
