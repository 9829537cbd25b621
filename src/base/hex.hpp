#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <string>

#include "perfmill/bytes.hpp"

namespace perfmill::base {

/// The lower-case digit for the lowest four bits.
constexpr char hex_digit(std::uint64_t bits) { return "0123456789abcdef"[bits & 15U]; }

/// Two digits for each byte, as build ids are written.
inline void append_hex_digits(std::string& out, Bytes bytes) {
  out.resize(out.size() + 2 * bytes.size());
  for (char* at = out.data() + out.size() - 2 * bytes.size(); const std::byte byte : bytes) {
    *at++ = hex_digit(std::to_integer<unsigned>(byte) >> 4);
    *at++ = hex_digit(std::to_integer<unsigned>(byte));
  }
}

inline std::string to_hex(Bytes bytes) {
  std::string digits;
  append_hex_digits(digits, bytes);
  return digits;
}

/// `0x` and lower-case digits.
inline std::string hex_number(std::uint64_t value) {
  std::array<char, 16> digits{};
  return "0x" + std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr);
}

}  // namespace perfmill::base
