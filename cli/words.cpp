#include "words.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace perfmill::cli {
namespace {

/// How many letters must be added, dropped, changed or swapped with their neighbour.
std::size_t slips_between(std::string_view one, std::string_view other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= one.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= other.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (one[i - 1] == other[j - 1] ? 0 : 1)});
      const bool are_swapped = i > 1 && j > 1 && one[i - 1] == other[j - 2] && one[i - 2] == other[j - 1];
      if (are_swapped) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

std::string_view without_dashes(std::string_view word) {
  return word.substr(std::min(word.find_first_not_of('-'), word.size()));
}

}  // namespace

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (end != 0) pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string join(std::span<const std::string> words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) text.append(&word == words.data() ? "" : separator).append(word);
  return text;
}

std::optional<std::string> nearest(std::string_view typed, std::span<const std::string> words) {
  constexpr std::size_t kShortestPart = 3;
  typed = without_dashes(typed);
  std::optional<std::string> best;
  std::size_t fewest = typed.size() / 3 + 1;
  for (const std::string& word : words) {
    const std::string_view bare = without_dashes(word);
    std::size_t slips = slips_between(typed, bare);
    const bool is_part = typed.size() >= kShortestPart && (bare.starts_with(typed) || bare.ends_with(typed));
    if (is_part) slips = std::min<std::size_t>(slips, 1);
    if (slips < fewest) {
      fewest = slips;
      best = word;
    }
  }
  return best;
}

double parse_percent(const std::string& text) {
  const auto percent =
      parse_number<double>(text.ends_with('%') ? text.substr(0, text.size() - 1) : text, "a percentage");
  if (!std::isfinite(percent) || percent < 0) throw UsageError("'" + text + "' is not a percentage");
  return percent / 100;
}

std::size_t parse_choice(const std::string& text, std::span<const std::string> choices) {
  const auto chosen = std::ranges::find(choices, text);
  if (chosen == choices.end()) throw UsageError("'" + text + "' is none of " + join(choices, ", "));
  return chosen - choices.begin();
}

}  // namespace perfmill::cli
