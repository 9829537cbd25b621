#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "perfmill/bytes.hpp"

namespace perfmill::symbols {

/// A place in a zlib stream, from which it can be unpacked. A copy goes on from the same place.
class Inflater {
 public:
  /// Deflate cannot make data more than this many times smaller.
  static constexpr std::size_t kMostExpansion = 1032;

  /// `packed` must outlive this.
  explicit Inflater(Bytes packed) : rest_(packed) {}

  /// Fills `output` with the next bytes. False if the stream is corrupt, or shorter.
  bool read(std::span<std::byte> output) { return fill(output, /*is_last=*/false); }
  /// As read(), but the stream must end there, with the right checksum.
  bool read_last(std::span<std::byte> output) { return fill(output, /*is_last=*/true); }
  /// The packed bytes that are still needed.
  Bytes rest() const { return rest_; }

 private:
  bool fill(std::span<std::byte> output, bool is_last);

  Bytes rest_;
  std::vector<std::byte> state_;  ///< The part of ISA-L's that is in use; empty at the start.
};

}  // namespace perfmill::symbols
