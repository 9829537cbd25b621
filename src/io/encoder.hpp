#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "perfmill/bytes.hpp"

struct ZSTD_CCtx_s;  // NOLINT(readability-identifier-naming)

namespace perfmill::io {

/// One zstd stream that is flushed after each piece and never ended, like that of `perf record -z`.
class ZstdEncoder {
 public:
  /// Throws Error (invalid_argument) for a level that zstd does not have.
  explicit ZstdEncoder(unsigned level);

  /// The result lives until the next call.
  Bytes encode(Bytes piece);

 private:
  std::unique_ptr<ZSTD_CCtx_s, std::size_t (*)(ZSTD_CCtx_s*)> context_;
  std::vector<std::byte> packed_;
};

std::uint32_t crc32_of(Bytes bytes);

/// A part of a gzip file that is packed without regard to the others, and so on any thread.
struct GzipPiece {
  std::string packed;
  std::uint32_t checksum = 0;
  std::size_t size = 0;

  /// Replaces what it held. Speed comes before size.
  void pack(std::string_view bytes);
};

/// What goes before and after the pieces, to make them a file of one member.
class GzipFrame {
 public:
  static std::string_view header();
  /// Takes each piece, in order.
  void count(const GzipPiece& piece);
  std::string trailer() const;

 private:
  std::uint32_t checksum_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace perfmill::io
