#pragma once

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace perfmill::base {

inline bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kSpace) + 1 - first);
}

/// Returns the text before the first `separator`, or all if there is none. Removes that text and the separator.
inline std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(taken.size() < text.size() ? taken.size() + 1 : taken.size());
  return taken;
}

/// Removes `prefix` if the text starts with it.
inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// Parses the whole text, ignoring surrounding space. Empty if it is not a number that T can hold.
template <class T>
std::optional<T> to_number(std::string_view text, int base = 10) {
  text = trimmed(text);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// What follows `key` on the first line that starts with it; empty if none does.
inline std::string_view line_after(std::string_view text, std::string_view key) {
  while (!text.empty()) {
    std::string_view line = trimmed(take_until(text, '\n'));
    if (take_prefix(line, key)) return trimmed(line);
  }
  return {};
}

}  // namespace perfmill::base
