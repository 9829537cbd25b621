#pragma once

#include <memory>
#include <vector>

#include "format/framing/part_reader.hpp"

namespace perfmill::format {

/// Extracts the records inside one file's wrapper records. COMPRESSED records together form one zstd stream, and
/// simpleperf's SPLIT records together form one record that is too large for a 16-bit size.
class Unwrapper {
 public:
  Unwrapper(Progress& progress, std::uint16_t file);
  ~Unwrapper();

  /// The wrapper must stay alive until next() has returned false.
  void open(const Record& wrapper);
  /// Delivers the records that the last wrapper completed. Returns false when there are no more.
  bool next(Chunk& chunk);

  /// Notes that damage may have taken wrappers. A zstd stream cannot be resumed after that.
  void note_loss() { follows_loss_ = true; }
  /// Reports a record that was left unfinished at the end of the file.
  void finish();

 private:
  class Inflater;

  bool next_inflated(Chunk& chunk);
  void inflate_ahead();
  bool inflate(Chunk& chunk);
  bool next_joined(Chunk& chunk);
  void break_stream(const std::string& cause);

  Progress& progress_;
  Origin origin_;
  std::unique_ptr<Inflater> inflater_;
  std::vector<Chunk> ahead_;  ///< Reused. Those from `taken_` up to `inflated_` are yet to be given out.
  std::size_t taken_ = 0;
  std::size_t inflated_ = 0;
  std::size_t wrapper_size_ = 0;
  bool follows_loss_ = false;
  std::optional<Damage> breakage_;
  std::vector<std::byte> pieces_;
  bool pieces_are_whole_ = false;
};

}  // namespace perfmill::format
