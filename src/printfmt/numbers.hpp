#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>

namespace perfmill::printfmt {

/// Appends the number with zeros before it to make at least `digits` digits.
inline void append_number(std::string& out, std::uint64_t value, int base = 10, std::size_t digits = 0) {
  char text[24];
  const auto size = static_cast<std::size_t>(std::to_chars(text, text + sizeof text, value, base).ptr - text);
  if (size < digits) out.append(digits - size, '0');
  out.append(text, size);
}

inline void append_signed(std::string& out, std::uint64_t value) {
  const bool is_negative = static_cast<std::int64_t>(value) < 0;
  if (is_negative) out += '-';
  append_number(out, is_negative ? 0 - value : value);
}

inline void append_0x(std::string& out, std::uint64_t value) { append_number(out.append("0x"), value, 16); }

inline void raise_hex_digits(std::string& out, std::size_t start) {
  for (std::size_t at = start; at < out.size(); ++at) {
    if (out[at] >= 'a' && out[at] <= 'f') out[at] = static_cast<char>(out[at] - 'a' + 'A');
  }
}

}  // namespace perfmill::printfmt
