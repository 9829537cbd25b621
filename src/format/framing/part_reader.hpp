#pragma once

#include <cstdint>

#include "format/framing/framing.hpp"
#include "format/framing/input.hpp"
#include "format/salvage/tear.hpp"
#include "io/window.hpp"

namespace perfmill::format {

/// The state of one pass, shared by its PartReaders and Unwrappers.
class Progress {
 public:
  explicit Progress(Input& input) : input_(input) {}

  Input& input() const { return input_; }
  Position& position() { return position_; }

  /// Frames records, and applies the declarations among them that no earlier pass has applied.
  Framed frame(Bytes bytes, Origin origin, std::vector<Record>& records);
  /// Whether a declaration came after records that it may describe, so that another pass may frame those differently.
  bool learned_late() const { return learned_late_; }

 private:
  void declare(const Record& declaration);

  Input& input_;
  Position position_;
  std::uint64_t declarations_seen_ = 0;
  bool learned_late_ = false;
};

/// Reads the records of one file in stored order, and skips damage.
class PartReader {
 public:
  PartReader(Progress& progress, std::uint16_t file);

  /// Returns false at the end.
  bool next(Chunk& chunk);
  /// The file offset of the first byte not yet delivered.
  std::uint64_t offset() const { return window_.offset(); }
  io::Window& window() { return window_; }
  /// Whether the last chunk has wrapper records.
  bool has_wrappers() const { return has_wrappers_; }

 private:
  void refuse_if_real(const Framed& framed) const;
  Inspection inspect_again(const Record& record) const;
  std::size_t take_back(Chunk& chunk, std::uint64_t time_before);
  std::size_t take_back_implausible(Chunk& chunk, std::uint64_t time_before);
  bool is_next_recording(Bytes bytes) const;
  void skip_next_recording();
  void get_past_damage(Chunk& chunk, std::uint64_t time_before, const Framed& framed);
  void report(Damage damage, bool reaches_end);

  Progress& progress_;
  Input& input_;
  std::uint16_t file_;
  io::Window window_;
  TearDetector tears_;
  bool has_wrappers_ = false;
  bool lost_records_ = false;
};

}  // namespace perfmill::format
