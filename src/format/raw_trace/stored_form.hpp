#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "perfmill/bytes.hpp"

// What the writer and the reader of raw CTF traces agree on. docs/ctf-raw.md describes it. Users keep such traces, so
// any change needs a new version, and the reader must go on reading the old ones.
namespace perfmill::format::raw_trace {

inline constexpr std::uint32_t kVersion = 1;
/// CTF readers take every file beside `metadata` for a stream, but pass over directories.
inline constexpr const char* kHeaderDirectory = "perfmill";
inline constexpr const char* kHeaderPath = "perfmill/header";
inline constexpr std::string_view kHeaderMagic = "PERFMRAW";
inline constexpr std::string_view kStreamPrefix = "perf_stream_";

/// The header file and the tags are little-endian in any trace.
inline constexpr bool kLittleIsSwapped = std::endian::native != std::endian::little;

/// An event is its class's id, its timestamp, this tag, some lengths for CTF readers, and the record.
struct Tag {
  static constexpr std::size_t kOffset = 12;
  static constexpr std::size_t kEnd = kOffset + 8;
  /// Of an event that is no record of the recording.
  static constexpr std::uint64_t kNoSequence = (std::uint64_t{1} << 48) - 1;
  enum Flag : std::uint8_t {
    kPacked = 1 << 0,    ///< The record came out of a wrapper, which is stored too.
    kShuffled = 1 << 1,  ///< Its stream is not in the order of sequence numbers.
  };

  std::uint8_t flags = 0;
  std::uint8_t lengths_size = 0;
  std::uint64_t sequence = 0;  ///< 48 bits.

  static Tag of(const std::byte* event) {
    const auto word = detail::load<std::uint64_t>(event + kOffset, kLittleIsSwapped);
    return {static_cast<std::uint8_t>(word), static_cast<std::uint8_t>(word >> 8), word >> 16};
  }
  void store(std::byte* event) const {
    detail::store(event + kOffset, flags | std::uint64_t{lengths_size} << 8 | sequence << 16, kLittleIsSwapped);
  }
};

}  // namespace perfmill::format::raw_trace
