#include "perfmill/selection.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include "perfmill/error.hpp"

namespace perfmill {
namespace {

std::optional<std::uint64_t> parse_seconds(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const std::size_t dot = std::min(text.find('.'), text.size());
  const std::string_view fraction = text.substr(std::min(dot + 1, text.size()));
  if (fraction.size() <= 9 && text != ".") {
    const std::string digits = std::string(text.substr(0, dot)).append(fraction).append(9 - fraction.size(), '0');
    std::uint64_t nanoseconds = 0;
    const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), nanoseconds);
    if (failure == std::errc() && *end == '\0') return nanoseconds;
  }
  throw Error(ErrorCode::invalid_argument, "'" + std::string(text) + "' is not a time in seconds, such as 819.433769");
}

/// Without the empty ones.
std::vector<std::string_view> pieces_of(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t end = std::min(text.find(separator, begin), text.size());
    if (end != begin) pieces.push_back(text.substr(begin, end - begin));
    begin = end + 1;
  }
  return pieces;
}

template <class Number>
std::optional<Number> unsigned_number(std::string_view text) {
  if (text.find_first_not_of("0123456789.") != std::string_view::npos) return std::nullopt;
  Number number{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<double> percentage(std::string_view text) {
  return text.ends_with('%') ? unsigned_number<double>(text.substr(0, text.size() - 1)) : std::nullopt;
}

/// `30%-40%`, or `10%/4` for the fourth slice of that size, or `10%` for the first.
PercentRange parse_percentages(std::string_view text) {
  const auto refusal = [text](const std::string& why) {
    return Error(ErrorCode::invalid_argument, "'" + std::string(text) + "' " + why);
  };
  const std::size_t sign = std::min(text.find_first_of("-/"), text.size());
  const std::string_view rest = sign < text.size() ? text.substr(sign + 1) : "1";
  const bool is_slice = !text.substr(sign).starts_with('-');
  const std::optional<double> left = percentage(text.substr(0, sign));
  const std::optional<double> right =
      is_slice ? std::optional<double>(unsigned_number<unsigned>(rest)) : percentage(rest);
  if (!left || !right) throw refusal("is not a part of the time, such as 30%-40% or 10%/4");
  if (is_slice && *right == 0) throw refusal("names no slice: the first is 1");

  PercentRange range = is_slice ? PercentRange{*left * (*right - 1), *left * *right} : PercentRange{*left, *right};
  // The last slice must end at 100, whichever way the product was rounded.
  constexpr double kRounding = 1e-11;
  if (std::abs(range.last - 100) < kRounding) range.last = 100;
  if (range.first > range.last) throw refusal("ends before it starts");
  if (range.last > 100) throw refusal("goes beyond 100%");
  return range;
}

}  // namespace

void Selection::add_times(std::string_view text) {
  if (text.find_first_not_of(' ') == std::string_view::npos) time_ranges.emplace_back();  // Both ends are left out.
  for (const std::string_view word : pieces_of(text, ' ')) {
    if (word.find('%') != std::string_view::npos) {
      for (const std::string_view item : pieces_of(word, ',')) time_percentages.push_back(parse_percentages(item));
    } else if (std::ranges::count(word, ',') > 1) {
      throw Error(ErrorCode::invalid_argument,
                  "'" + std::string(word) + "' is not START,STOP; put spaces between ranges in seconds");
    } else {
      time_ranges.push_back(TimeRange::parse(word));
    }
  }
}

bool Selection::narrows_time() const {
  if (!time.is_everything()) return true;
  return (!time_ranges.empty() || !time_percentages.empty()) &&
         std::ranges::none_of(time_ranges, &TimeRange::is_everything);
}

TimeRange TimeRange::parse(std::string_view text) {
  const std::size_t comma = std::min(text.find(','), text.size());
  const TimeRange range{parse_seconds(text.substr(0, comma)),
                        parse_seconds(text.substr(std::min(comma + 1, text.size())))};
  if (range.first && range.last && *range.first > *range.last) {
    throw Error(ErrorCode::invalid_argument, "the time range " + std::string(text) + " ends before it starts");
  }
  return range;
}

}  // namespace perfmill
