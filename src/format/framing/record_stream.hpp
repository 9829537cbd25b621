#pragma once

#include <deque>
#include <optional>

#include "format/framing/part_reader.hpp"
#include "format/framing/progress_meter.hpp"
#include "format/framing/unwrapper.hpp"

namespace perfmill::format {

/// All records of a recording in file order. Those that a wrapper completes follow that wrapper.
class RecordStream {
 public:
  explicit RecordStream(Input& input) : progress_(input), meter_(input, ReadProgress::Stage::reading) {}

  ProgressMeter& meter() { return meter_; }
  bool learned_late() const { return progress_.learned_late(); }

  /// False at the end.
  bool next(Chunk& chunk);

  /// Reads ahead, to where a recorder has declared its events and metadata. next() still starts at the start.
  void read_preamble();

 private:
  bool read(Chunk& chunk);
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
};

/// Records that stand together in a file, and that a RecordStream has found whole.
struct Extent {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  /// How much is read at once. No record is larger.
  std::uint32_t piece_size = 0;
  std::uint32_t piece_count = 0;  ///< About how many records that is.
  std::uint16_t file = 0;
  Position position;

  static Extent of(std::span<const Record> records);
  /// Takes in `next` if that directly follows it, and says whether it does.
  bool join(const Extent& next);
};

/// Reads the first piece again, and takes it off the extent. If the file has changed since, that is damage, and the
/// extent ends there.
void reread(Input& input, Extent& extent, Chunk& chunk);

}  // namespace perfmill::format
