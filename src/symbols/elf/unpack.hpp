#pragma once

#include <vector>

#include "io/decoder.hpp"

namespace perfmill::symbols {

/// The contents of a compressed section; empty if it is corrupt or cut short.
inline std::vector<std::byte> unpack_whole(io::Decoder& decoder, Bytes packed) {
  constexpr std::size_t kStep = 256 << 10;
  std::vector<std::byte> bytes;
  for (std::size_t written = 1; written != 0;) {
    const std::size_t size = bytes.size();
    bytes.resize(size + kStep);
    written = decoder.decode(packed, std::span(bytes).subspan(size));
    bytes.resize(size + written);
  }
  if (!decoder.failure().empty() || !decoder.between_streams()) bytes.clear();
  return bytes;
}

}  // namespace perfmill::symbols
