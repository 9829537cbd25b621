#include "export/text/text.hpp"

#include "base/escape.hpp"

namespace perfmill::exporting {

void Text::add_wide_decimal(std::uint64_t value, std::size_t width, char fill) {
  if (value >= kEightDigits) {
    add_wide_decimal(value / kEightDigits, width - std::min<std::size_t>(width, 8), fill);
    return store_last(spread_digits(value % kEightDigits) + kEachByte * '0', 8, extend(8) + 8);
  }
  const std::uint64_t digits = spread_digits(value);
  const std::size_t count = 8 - leading_zeros(digits);
  store_last(digits + kEachByte * '0', count, padded(count, width, fill));
}

void Text::add_hex(std::uint64_t value, std::size_t width, char fill) {
  char* at = padded((static_cast<std::size_t>(std::bit_width(value | 1U)) + 3) / 4, width, fill);
  do {
    *--at = base::hex_digit(value);
    value >>= 4;
  } while (value != 0);
}

void Text::grow(std::size_t more) {
  constexpr std::size_t kLeastCapacity = 4096;
  const std::string_view kept = view();
  const std::size_t capacity = std::max(kLeastCapacity, 2 * kept.size() + more);
  auto larger = std::make_unique_for_overwrite<char[]>(capacity + kSlack);  // NOLINT(modernize-avoid-c-arrays)
  end_ = std::copy_n(kept.data(), kept.size(), larger.get());
  limit_ = larger.get() + capacity;
  storage_ = std::move(larger);
}

std::string_view Text::escaped(std::string_view text) {
  escaped_.clear();
  base::append_printable(escaped_, text);
  return escaped_;
}

}  // namespace perfmill::exporting
