#pragma once

#include <algorithm>
#include <cstdint>

#include "perfmill/bytes.hpp"

namespace perfmill::symbols {

/// Reads numbers from a section. Past its end they are 0, and it has failed.
class DwarfCursor {
 public:
  DwarfCursor(Bytes section, std::uint64_t offset, bool swapped)
      : section_(section), offset_(offset), is_big_endian_(detail::is_big_endian(swapped)) {}

  bool has_failed() const { return has_failed_; }
  bool at_end() const { return offset_ >= section_.size(); }
  std::uint64_t offset() const { return offset_; }

  [[gnu::always_inline]] std::uint64_t fixed(unsigned size) {
    std::uint64_t value = 0;
    for (unsigned index = 0; index < size && index < sizeof value; ++index) {
      value = is_big_endian_ ? value << 8 | byte() : value | byte() << (8 * index);
    }
    return value;
  }

  std::uint64_t fixed_signed(unsigned size) {
    const std::uint64_t sign = std::uint64_t{1} << (8 * size - 1);
    return (fixed(size) ^ sign) - sign;
  }

  std::uint64_t leb128(bool is_signed = false) {
    std::uint64_t value = 0;
    std::uint64_t part = 0x80;
    unsigned shift = 0;
    for (; part >= 0x80 && shift < 64; shift += 7) {
      part = byte();
      value |= (part & 0x7f) << shift;
    }
    return is_signed && shift < 64 && (part & 0x40) != 0 ? value | ~std::uint64_t{0} << shift : value;
  }

  /// Moves past `size` bytes, or all that are left, and gives a cursor over just those.
  DwarfCursor take(std::uint64_t size) {
    DwarfCursor part = *this;
    if (offset_ < section_.size()) offset_ += std::min<std::uint64_t>(size, section_.size() - offset_);
    if (offset_ < section_.size()) part.section_ = section_.first(offset_);
    return part;
  }

  /// For contents that cannot be understood. Nothing more is read.
  void fail() {
    offset_ = std::max<std::uint64_t>(offset_, section_.size());
    has_failed_ = true;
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
