#pragma once

#include <cstdint>

#include "format/framing/input.hpp"
#include "format/raw_trace/stored_form.hpp"
#include "io/window.hpp"

namespace perfmill::format::raw_trace {

/// Goes through the events of one stream file. It reports damage, and goes on with the next packet.
class StreamReader {
 public:
  /// `file` is an index into Input::paths.
  StreamReader(Input& input, ByteSource& source, std::uint32_t file);

  /// False at the end.
  bool next();

  ByteSource& source() const { return *source_; }
  const Tag& tag() const { return tag_; }
  Bytes record() const { return record_; }
  std::uint64_t record_offset() const { return window_.offset() + event_size_ - record_.size(); }

 private:
  bool start_packet();
  bool take_event();
  bool have(std::uint64_t size);
  void skip_damage();

  Input* input_;
  ByteSource* source_;
  std::uint32_t file_;
  bool swapped_;
  io::Window window_;
  std::uint64_t packet_end_ = 0;
  std::size_t event_size_ = 0;
  Tag tag_;
  Bytes record_;
};

}  // namespace perfmill::format::raw_trace
