#include "base/escape.hpp"

#include <array>
#include <charconv>

#include "perfmill/output.hpp"

namespace perfmill::base {
namespace {

constexpr bool is_visible_ascii(unsigned byte) { return byte >= 0x20 && byte < 0x7f; }

constexpr auto kPlainInJson = [] {
  std::array<bool, 256> plain{};
  for (unsigned byte = 0; byte < plain.size(); ++byte) {
    plain[byte] = is_visible_ascii(byte) && byte != '"' && byte != '\\';
  }
  return plain;
}();

unsigned byte_at(std::string_view text, std::size_t index) { return static_cast<unsigned char>(text[index]); }

/// The size of the UTF-8 sequence that `text` starts with; 0 if it is cut, overlong, a surrogate or beyond Unicode.
std::size_t sequence_size(std::string_view text) {
  const unsigned lead = byte_at(text, 0);
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const std::size_t size = 2U + (lead >= 0xe0 ? 1U : 0U) + (lead >= 0xf0 ? 1U : 0U);
  if (text.size() < size) return 0;

  std::uint32_t point = lead & (0x7fU >> size);
  for (std::size_t index = 1; index < size; ++index) {
    if ((byte_at(text, index) & 0xc0U) != 0x80) return 0;
    point = point << 6 | (byte_at(text, index) & 0x3fU);
  }
  constexpr std::array<std::uint32_t, 5> kLeastForSize{0, 0, 0x80, 0x800, 0x10000};
  const bool is_surrogate = point >= 0xd800 && point <= 0xdfff;
  return point < kLeastForSize[size] || point > 0x10ffff || is_surrogate ? 0 : size;
}

/// The C0, DEL and C1 controls, which terminals act on. In UTF-8 the last byte of each is its code point.
bool is_control(std::string_view character) {
  if (character.size() == 1) return !is_visible_ascii(byte_at(character, 0));
  return byte_at(character, 0) == 0xc2 && byte_at(character, 1) < 0xa0;
}

void append_escape(std::string& out, std::string_view prefix, char byte) {
  out += prefix;
  append_hex_digits(out, std::as_bytes(std::span(&byte, 1)));
}

void append_json_character(std::string& out, std::string_view character) {
  switch (character.front()) {
    case '"':
      out += "\\\"";
      break;
    case '\\':
      out += "\\\\";
      break;
    case '\n':
      out += "\\n";
      break;
    case '\t':
      out += "\\t";
      break;
    default:
      if (is_control(character)) {
        append_escape(out, "\\u00", character.back());
      } else {
        out += character;
      }
  }
}

/// Copies the bytes that `is_plain` accepts, and gives any other character to `add`. A byte that is not UTF-8 becomes
/// `prefix` and two hex digits.
template <class IsPlain, class Add>
void append_escaped(std::string& out, std::string_view text, std::string_view prefix, IsPlain is_plain, Add add) {
  while (true) {
    std::size_t plain = 0;
    while (plain < text.size() && is_plain(byte_at(text, plain))) ++plain;
    out.append(text.data(), plain);
    text.remove_prefix(plain);
    if (text.empty()) return;
    const std::size_t size = sequence_size(text);
    size != 0 ? add(text.substr(0, size)) : append_escape(out, prefix, text.front());
    text.remove_prefix(size != 0 ? size : 1);
  }
}

template <class Number, class... Base>
void append_number(std::string& out, Number value, Base... base) {
  std::array<char, 32> digits;
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value, base...).ptr;
  out.append(digits.data(), static_cast<std::size_t>(end - digits.data()));
}

}  // namespace

void append_printable(std::string& out, std::string_view text) {
  append_escaped(out, text, "\\x", is_visible_ascii, [&](std::string_view character) {
    if (is_control(character)) {
      for (const char byte : character) append_escape(out, "\\x", byte);
    } else {
      out += character;
    }
  });
}

void append_utf8(std::string& out, std::string_view text) {
  const auto is_ascii = [](unsigned byte) { return byte < 0x80; };
  append_escaped(out, text, "\\x", is_ascii, [&](std::string_view character) { out += character; });
}

void append_json_string(std::string& out, std::string_view text) {
  const auto is_plain = [](unsigned byte) { return kPlainInJson[byte]; };
  out += '"';
  append_escaped(out, text, "\\\\x", is_plain, [&](std::string_view one) { append_json_character(out, one); });
  out += '"';
}

void append_hex(std::string& out, std::uint64_t value) {
  out += "0x";
  append_number(out, value, 16);
}

void append_decimal(std::string& out, std::uint64_t value) { append_number(out, value); }
void append_decimal(std::string& out, std::int64_t value) { append_number(out, value); }
void append_decimal(std::string& out, double value) { append_number(out, value); }

}  // namespace perfmill::base

std::string perfmill::printable(std::string_view text) {
  std::string result;
  base::append_printable(result, text);
  return result;
}
