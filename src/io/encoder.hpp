#pragma once

#include <memory>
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

}  // namespace perfmill::io
