#pragma once

#include <cstdint>

#include "perfmill/bytes.hpp"

namespace perfmill::symbols {

/// Reads numbers from a section. Past its end they are 0, and it has failed.
class DwarfCursor {
 public:
  DwarfCursor(Bytes section, std::uint64_t offset, bool swapped)
      : section_(section), offset_(offset), is_big_endian_(detail::is_big_endian(swapped)) {}

  bool has_failed() const { return has_failed_; }

  std::uint64_t fixed(unsigned size) {
    std::uint64_t value = 0;
    for (unsigned index = 0; index < size && index < sizeof value; ++index) {
      value = is_big_endian_ ? value << 8 | byte() : value | byte() << (8 * index);
    }
    return value;
  }

  std::uint64_t leb128() {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t part = byte();
      value |= (part & 0x7f) << shift;
      if (part < 0x80) break;
    }
    return value;
  }

 private:
  std::uint64_t byte() {
    if (offset_ < section_.size()) return std::to_integer<std::uint64_t>(section_[offset_++]);
    has_failed_ = true;
    return 0;
  }

  Bytes section_;
  std::uint64_t offset_;
  bool is_big_endian_;
  bool has_failed_ = false;
};

}  // namespace perfmill::symbols
