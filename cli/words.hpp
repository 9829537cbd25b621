#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "options.hpp"

namespace perfmill::cli {

/// Empty pieces are left out.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> words, std::string_view separator);

/// The word that `typed` most likely was meant to be, if any is close.
std::optional<std::string> nearest(std::string_view typed, std::span<const std::string> words);

/// Throws UsageError, which says that the text is not `what`, such as `a number of rows`.
template <class Number>
Number parse_number(const std::string& text, const std::string& what) {
  Number number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (failure != std::errc() || *end != '\0') throw UsageError("'" + text + "' is not " + what);
  return number;
}

/// From `5` or `0.5%`, as a fraction. Throws UsageError.
double parse_percent(const std::string& text);

/// Of an enumeration that counts from 0.
template <class Enum>
std::vector<std::string> names_of() {
  std::vector<std::string> names;
  for (std::uint8_t number = 0; !name_of(Enum{number}).empty(); ++number) names.emplace_back(name_of(Enum{number}));
  return names;
}

/// Throws UsageError, which lists the choices.
std::size_t parse_choice(const std::string& text, std::span<const std::string> choices);

template <class Enum>
Enum parse_name(const std::string& text) {
  return static_cast<Enum>(parse_choice(text, names_of<Enum>()));
}

}  // namespace perfmill::cli
