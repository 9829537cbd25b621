#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <vector>

#include "perfmill/record.hpp"
#include "perfmill/selection.hpp"

namespace perfmill {

namespace detail {
class BatchSource;
}

/// In the two sorted orders, time 0 comes first, and a record without a time stays behind the one before it.
enum class Order : std::uint8_t {
  file,    ///< As stored; the files of a directory one after the other.
  causal,  ///< Any two records are in time order, unless both are samples. Enough to name every sample rightly.
  time,    ///< By time; ties keep their file order.
};

std::string_view name_of(Order);

/// What one pass delivers, and how.
struct ReadOptions {
  Order order = Order::time;
  /// Give samples as perf counts them. One with counter reads becomes a sample of each counter that has advanced, with
  /// the advance as its period. A deferred callchain is merged into its samples, which keep their place. An off-CPU
  /// sample gets the thread, period and callchain that its payload holds. An Arm SPE trace becomes samples.
  bool expand_samples = false;
  /// Records that wait for their turn go to a temporary file above this many bytes.
  std::size_t memory_budget = std::size_t{48} << 20;
  /// Leaves out the other samples, after any expansion; records that are not samples all stay. In file order, `comms`
  /// takes a pass of its own first.
  Selection selection{};
  /// How many threads, the caller's among them, share the pass that indexes a file for a sorted order. 0 chooses by the
  /// number of CPUs. They also decode a hardware trace. None outlives the call that started it.
  unsigned threads = 1;
};

/// Consecutive records, and a share in the memory that they point into. It may be copied, kept after the Recording is
/// gone, and handed to other threads.
class Batch {
 public:
  std::span<const Record> records() const { return records_; }
  auto begin() const { return records().begin(); }
  auto end() const { return records().end(); }
  std::size_t size() const { return records_.size(); }
  bool empty() const { return records_.empty(); }

 private:
  friend class detail::BatchSource;

  std::vector<Record> records_;
  std::vector<std::shared_ptr<const void>> owners_;
};

/// One pass over a recording: by batches with next(), or record by record with range-for.
class Reader {
 public:
  class Iterator;

  explicit Reader(std::unique_ptr<detail::BatchSource> source);
  Reader(Reader&& other) noexcept;
  Reader& operator=(Reader&& other) noexcept;
  ~Reader();

  /// Replaces the contents of `batch` with at least one record; false at the end, where it is left empty.
  bool next(Batch& batch);

  /// A record of a range-for lives until the loop moves on.
  Iterator begin();
  std::default_sentinel_t end() const { return {}; }

  /// Records so far that came too late to be put in order. They were delivered all the same. It can happen only in
  /// pipes, compressed data and damaged declarations, where FINISHED_ROUND has to be trusted. Those without a real
  /// time, such as perf's exit totals, are not counted.
  std::uint64_t late_records() const;
  /// Set if there have been samples so far, and ReadOptions::selection matched none.
  std::optional<Mismatch> mismatch() const;

 private:
  std::span<const Record> advance();

  std::unique_ptr<detail::BatchSource> source_;
  Batch current_;
};

/// An input iterator: a pass can be walked once.
class Reader::Iterator {
 public:
  using value_type = Record;
  using difference_type = std::ptrdiff_t;

  Iterator() = default;
  explicit Iterator(Reader& reader) : reader_(&reader) { refill(); }

  const Record& operator*() const { return *at_; }
  const Record* operator->() const { return at_; }
  Iterator& operator++() {
    if (++at_ == end_) refill();
    return *this;
  }
  void operator++(int) { ++*this; }
  bool operator==(std::default_sentinel_t /*end*/) const { return at_ == end_; }

 private:
  void refill() {
    const std::span<const Record> records = reader_->advance();
    at_ = records.data();
    end_ = at_ + records.size();
  }

  Reader* reader_ = nullptr;
  const Record* at_ = nullptr;
  const Record* end_ = nullptr;
};

inline Reader::Iterator Reader::begin() { return Iterator(*this); }

}  // namespace perfmill
