#include "symbols/elf/rust_legacy.hpp"

#include <array>
#include <charconv>
#include <cstdint>

#include "base/parse.hpp"

namespace perfmill::symbols {
namespace {

using base::take_prefix;

std::string utf8_of(std::uint32_t code) {
  if (code < 0x80) return {static_cast<char>(code)};
  const unsigned trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  std::string text{static_cast<char>(0xff80 >> trailing | code >> (6 * trailing))};
  for (unsigned left = trailing; left-- > 0;) text += static_cast<char>(0x80 | (code >> (6 * left) & 0x3f));
  return text;
}

/// What `$escape$` stands for; empty if nothing, or a control character.
std::string unescaped(std::string_view escape) {
  constexpr std::array<std::pair<std::string_view, char>, 8> kNamed{
      {{"SP", '@'}, {"BP", '*'}, {"RF", '&'}, {"LT", '<'}, {"GT", '>'}, {"LP", '('}, {"RP", ')'}, {"C", ','}}};
  for (const auto& [name, character] : kNamed) {
    if (escape == name) return {character};
  }
  const std::uint32_t code = take_prefix(escape, "u") ? base::to_number<std::uint32_t>(escape, 16).value_or(0) : 0;
  const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool is_character = code < 0xd800 || (code >= 0xe000 && code <= 0x10ffff);
  return is_character && !is_control ? utf8_of(code) : "";
}

void append_unescaped(std::string_view part, std::string& text) {
  if (part.starts_with("_$")) part.remove_prefix(1);
  while (!part.empty()) {
    if (take_prefix(part, "..")) {
      text += "::";
    } else if (part.front() != '$') {
      text += part.front();
      part.remove_prefix(1);
    } else {
      const std::size_t end = part.find('$', 1);
      const std::string meaning = end != std::string_view::npos ? unescaped(part.substr(1, end - 1)) : "";
      if (meaning.empty()) break;
      text += meaning;
      part.remove_prefix(end + 1);
    }
  }
  text += part;
}

bool is_hash(std::string_view part) {
  return part.size() == 17 && part[0] == 'h' && part.find_first_not_of("0123456789abcdef", 1) == std::string_view::npos;
}

}  // namespace

std::optional<std::string> demangle_legacy_rust(std::string_view name) {
  if (!take_prefix(name, "_ZN")) return std::nullopt;
  for (std::string text;;) {
    std::size_t size = 0;
    const auto [digits_end, error] = std::from_chars(name.data(), name.data() + name.size(), size);
    name.remove_prefix(digits_end - name.data());
    if (error != std::errc() || size > name.size()) return std::nullopt;
    const std::string_view part = name.substr(0, size);
    name.remove_prefix(size);
    if (!text.empty() && is_hash(part) && (name == "E" || name.starts_with("E."))) return text.append(name.substr(1));
    if (!text.empty()) text += "::";
    append_unescaped(part, text);
  }
}

}  // namespace perfmill::symbols
