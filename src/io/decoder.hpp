#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "perfmill/bytes.hpp"

namespace perfmill::io {

/// A streaming decompressor. Streams may follow one another.
class Decoder {
 public:
  /// Data may grow to this many times its size, plus kFreeExpansion. Real recordings stay far below; bombs do not.
  static constexpr std::uint64_t kMostExpansion = 4096;
  static constexpr std::uint64_t kFreeExpansion = 64 << 20;

  static std::unique_ptr<Decoder> gzip();
  static std::unique_ptr<Decoder> xz();
  static std::unique_ptr<Decoder> zstd();

  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  /// Takes from the front of `input` and says how much it wrote: 0 once it needs more input, or has failed.
  std::size_t decode(Bytes& input, std::span<std::byte> output);

  /// Empty unless the data is corrupt.
  const std::string& failure() const { return failure_; }
  /// Whether the input may end here.
  bool between_streams() const { return between_streams_; }

 protected:
  struct Step {
    std::size_t read = 0;
    std::size_t written = 0;
    bool stream_ended = false;
    const char* failure = nullptr;
  };
  virtual Step step(Bytes input, std::span<std::byte> output) = 0;

 private:
  std::string failure_;
  bool between_streams_ = true;
  std::uint64_t total_read_ = 0;
  std::uint64_t total_written_ = 0;
};

}  // namespace perfmill::io
