#include "perfmill/selection.hpp"

#include <charconv>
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

}  // namespace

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
