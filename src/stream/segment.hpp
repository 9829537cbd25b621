#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "format/framing/framing.hpp"
#include "stream/moment.hpp"

namespace perfmill::stream {

/// Whether causal order must keep samples on their side of the record.
inline bool is_barrier(const Record& record) {
  if (frame_of(record).has(detail::RecordFrame::kSample)) return false;
  return record.type() != RecordType::finished_round && !format::is_compressed(record.type());
}

/// What a merge must know of some records before it looks at them.
struct Outline {
  Moment first = Moment::last();
  Moment first_barrier = Moment::last();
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
