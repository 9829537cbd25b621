#include "stream/segment.hpp"

#include <algorithm>

namespace perfmill::stream {
namespace {

struct Run {
  std::size_t count = 0;
  std::size_t bytes = 0;
  Moment first_barrier = Moment::last();
};

Run first_run(std::span<const Record> records, std::size_t most_bytes) {
  Run run;
  std::uint64_t time = 0;
  for (; run.count < records.size() && run.bytes < most_bytes; ++run.count) {
    const Record& record = records[run.count];
    if (frame_of(record).time < time) break;
    time = frame_of(record).time;
    run.bytes += frame_of(record).size;
    if (is_barrier(record)) run.first_barrier = std::min(run.first_barrier, Moment::of(record));
  }
  return run;
}

}  // namespace

Segment take_segment(std::span<const Record>& records, std::size_t most_bytes) {
  // A long run is worth a segment of its own, which needs no sorting. Too many short ones would swell the index.
  const std::size_t long_run = std::min<std::size_t>(most_bytes, 16 << 10);
  Outline outline;
  std::size_t count = 0;
  for (std::size_t bytes = 0; count < records.size() && bytes < most_bytes;) {
    const Run run = first_run(records.subspan(count), most_bytes);
    if (count != 0 && run.bytes >= long_run) break;
    outline = {std::min(outline.first, Moment::of(records[count])), std::min(outline.first_barrier, run.first_barrier),
               std::max(outline.last_time, frame_of(records[count + run.count - 1]).time), count == 0};
    count += run.count;
    bytes += run.bytes;
    if (run.bytes >= long_run) break;
  }
  const Segment segment{records.first(count), outline};
  records = records.subspan(count);
  return segment;
}

void sort_runs(std::vector<Record>& records, std::vector<Record>& scratch) {
  // Merging is stable, so ties keep their file order.
  const auto earlier = [](const Record& a, const Record& b) { return frame_of(a).time < frame_of(b).time; };
  scratch.resize(records.size());
  for (std::size_t merges = 2; merges > 1; records.swap(scratch)) {
    merges = 0;
    auto out = scratch.begin();
    for (auto left = records.begin(); left != records.end(); ++merges) {
      const auto right = std::is_sorted_until(left, records.end(), earlier);
      const auto end = std::is_sorted_until(right, records.end(), earlier);
      out = std::merge(left, right, right, end, out, earlier);
      left = end;
    }
  }
}

std::size_t footprint(std::span<const Record> records) {
  std::size_t bytes = records.size_bytes();
  for (const Record& record : records) bytes += frame_of(record).size;
  return bytes;
}

}  // namespace perfmill::stream
