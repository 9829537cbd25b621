#pragma once

#include <string>

#include "perfmill/bytes.hpp"

namespace perfmill::format {

inline constexpr std::uint64_t kSectorSize = 512;

/// Guesses a file's type from its first bytes. The result completes the sentence "It is …".
std::string describe_foreign_file(Bytes start);

/// Printable ASCII, white space, ESC, or a part of a UTF-8 character.
constexpr bool is_text_byte(std::byte byte) {
  const auto value = static_cast<unsigned char>(byte);
  return (value >= ' ' && value < 0xf5 && value != 0x7f) || (value >= '\b' && value <= '\r') || value == 0x1b;
}

}  // namespace perfmill::format
