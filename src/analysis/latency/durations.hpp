#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>
#include <vector>

namespace perfmill::analysis {

/// A histogram with 64 buckets to each power of two, so the middle of a bucket is within 0.8% of all its values. It
/// keeps only the buckets that are used.
class Durations {
 public:
  void add(std::uint64_t value) {
    const std::uint64_t start = value >> shift_of(value) << shift_of(value);
    auto bucket = std::ranges::lower_bound(buckets_, start, {}, &Bucket::start);
    if (bucket == buckets_.end() || bucket->start != start) bucket = buckets_.insert(bucket, {start});
    ++bucket->count;
    ++count_;
    least_ = std::min(least_, value);
    most_ = std::max(most_, value);
  }

  std::uint64_t count() const { return count_; }
  std::uint64_t most() const { return most_; }

  /// By nearest rank; 0 without values.
  std::uint64_t percentile(std::uint64_t percent) const {
    std::uint64_t seen = 0;
    for (const Bucket& bucket : buckets_) {
      seen += bucket.count;
      if (100 * seen < percent * count_) continue;
      return std::clamp(bucket.start + (std::uint64_t{1} << shift_of(bucket.start)) / 2, least_, most_);
    }
    return 0;
  }

  std::map<std::uint64_t, std::uint64_t> by_powers_of_two() const {
    std::map<std::uint64_t, std::uint64_t> counts;
    for (const Bucket& bucket : buckets_) counts[std::bit_floor(bucket.start)] += bucket.count;
    return counts;
  }

 private:
  struct Bucket {
    std::uint64_t start = 0;
    std::uint64_t count = 0;
  };

  static int shift_of(std::uint64_t value) {
    constexpr int kKeptBits = 7;
    return std::max(64 - std::countl_zero(value) - kKeptBits, 0);
  }

  std::vector<Bucket> buckets_;
  std::uint64_t count_ = 0;
  std::uint64_t least_ = ~std::uint64_t{0};
  std::uint64_t most_ = 0;
};

}  // namespace perfmill::analysis
