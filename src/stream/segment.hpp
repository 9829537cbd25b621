#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "format/framing.hpp"

namespace perfmill::stream {

/// A record's place in time order.
struct Key {
  std::uint64_t time = 0;
  std::uint64_t sequence = 0;

  static Key of(const Record& record) { return {frame_of(record).time, frame_of(record).sequence}; }
  static constexpr Key last() { return {~std::uint64_t{0}, ~std::uint64_t{0}}; }

  bool operator==(const Key&) const = default;
  bool operator<(const Key& other) const { return time != other.time ? time < other.time : sequence < other.sequence; }
  /// The same without a branch, for where the answer cannot be predicted.
  bool precedes(const Key& other) const {
    return (static_cast<unsigned>(time < other.time) |
            (static_cast<unsigned>(time == other.time) & static_cast<unsigned>(sequence < other.sequence))) != 0;
  }
  bool operator>(const Key& other) const { return other < *this; }
};

/// Whether causal order must keep samples on their side of the record.
inline bool is_barrier(const Record& record) {
  if (frame_of(record).has(detail::Frame::kSample)) return false;
  return record.type() != RecordType::finished_round && !format::is_compressed(record.type());
}

/// What a merge must know of some records before it looks at them.
struct Outline {
  Key first = Key::last();
  Key first_barrier = Key::last();
  std::uint64_t last_time = 0;
  bool is_sorted = true;
};

/// Records that stand together in the file: a long sorted run or a part of one, or several short ones.
struct Segment {
  std::span<const Record> records;
  Outline outline;
};

/// Takes a segment of at most `most_bytes` (but one record) from the front of `records`.
Segment take_segment(std::span<const Record>& records, std::size_t most_bytes);

/// Sorts by merging the runs that are there, so its cost follows their number.
void sort_runs(std::vector<Record>& records, std::vector<Record>& scratch);

/// The memory that the records hold.
std::size_t footprint(std::span<const Record> records);

}  // namespace perfmill::stream
