#pragma once

#include <deque>
#include <exception>
#include <optional>

#include "format/framing/part_reader.hpp"
#include "format/framing/progress_meter.hpp"
#include "format/framing/unwrapper.hpp"

namespace perfmill::format {

/// All records of a recording in file order. Unwrapped records follow the wrapper that holds their last byte.
class RecordStream {
 public:
  explicit RecordStream(Input& input) : progress_(input), meter_(input, ReadProgress::Stage::reading) {}

  ProgressMeter& meter() { return meter_; }
  bool learned_late() const { return progress_.learned_late(); }

  /// Returns false at the end.
  bool next(Chunk& chunk);

  /// Reads ahead until the events and metadata are declared. next() still delivers the records from the start.
  void read_preamble();
  /// Right after that: notes the kind of any hardware trace, and adds the events that it is decoded into.
  void set_up_trace();
  /// Reads about so many bytes of records now, for next() to deliver later, unless many are waiting already.
  void read_ahead(std::size_t size);

  /// For a recording of one file: gives the stream bytes that another thread has read.
  void offer(io::Block block);
  bool has_read_up_to(std::uint64_t offset) { return part_ && part_->window().read_end() >= offset; }

 private:
  bool read(Chunk& chunk);
  void keep_ahead(Chunk chunk);
  bool read_in_part(Chunk& chunk);
  void take_up_to_wrapper(Chunk& chunk);

  Progress progress_;
  ProgressMeter meter_;
  std::size_t next_part_ = 0;
  std::optional<PartReader> part_;
  std::optional<Unwrapper> unwrapper_;
  Chunk with_wrappers_;
  std::size_t taken_ = 0;
  std::deque<Chunk> ahead_;
  std::exception_ptr error_ahead_;  ///< Thrown once the records before it are delivered.
  std::size_t bytes_ahead_ = 0;
  std::size_t bytes_wanted_ahead_ = 0;
};

/// A range of a file that holds only whole records, as a RecordStream has checked.
struct Extent {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  std::uint64_t count = 0;  ///< Of records.
  /// The bytes to read at a time. No record is larger.
  std::uint32_t piece_size = 0;
  std::uint32_t piece_count = 0;  ///< Roughly the number of records in a piece.
  std::uint16_t file = 0;
  Position position;

  static Extent of(std::span<const Record> records);
  /// Appends `next` if it directly follows this extent, and returns whether it did.
  bool join(const Extent& next);
};

/// Reads the extent's first piece again and removes it. If the file has changed, reports damage and ends the extent.
void reread(Input& input, Extent& extent, Chunk& chunk);

}  // namespace perfmill::format
