#pragma once

#include <optional>
#include <span>

#include "format/writer/sections.hpp"
#include "io/encoder.hpp"
#include "io/file.hpp"

namespace perfmill::format {

/// Writes the data section of a file, and compresses it if asked.
class RecordSink {
 public:
  RecordSink(const io::File& file, std::endian order, const WriteOptions& options);

  /// Comes before the first record.
  void start_at(std::uint64_t offset) { written_until_ = offset; }
  /// Throws Error (invalid_argument) unless it is one whole record that may be stored.
  void add(Bytes record);
  /// Gives the offset at which the section ends.
  std::uint64_t finish();

  std::span<const AuxtraceIndexEntry> auxtrace_index() const { return auxtrace_index_; }
  std::optional<Compression> compression() const;

 private:
  void pack();
  void append(Bytes bytes);
  void flush();

  const io::File& file_;
  std::endian order_;
  WriteOptions options_;
  std::uint64_t written_until_ = 0;
  Body unwritten_;
  std::vector<AuxtraceIndexEntry> auxtrace_index_;

  std::optional<io::ZstdEncoder> encoder_;
  bool has_samples_ = false;
  Body unpacked_;
  std::uint64_t bytes_before_packing_ = 0;
  std::uint64_t bytes_after_packing_ = 0;
};

}  // namespace perfmill::format
