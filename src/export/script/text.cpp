#include "export/script/text.hpp"

#include <array>

#include "export/escape.hpp"

namespace perfmill::script {
namespace {

constexpr auto kPowersOfTen = [] {
  std::array<std::uint64_t, 20> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

constexpr auto kDigitPairs = [] {
  std::array<char, 200> pairs{};
  for (std::size_t i = 0; i < 100; ++i) {
    pairs[2 * i] = static_cast<char>('0' + i / 10);
    pairs[2 * i + 1] = static_cast<char>('0' + i % 10);
  }
  return pairs;
}();

std::size_t decimal_digits(std::uint64_t value) {
  // 1233 / 4096 is just below log10(2).
  const std::size_t at_least = static_cast<std::size_t>(std::bit_width(value | 1U)) * 1233 / 4096;
  return at_least + ((value | 1U) >= kPowersOfTen[at_least] ? 1 : 0);
}

void write_backwards(char* end, std::uint64_t value) {
  for (; value >= 100; value /= 100) std::memcpy(end -= 2, &kDigitPairs[2 * (value % 100)], 2);
  if (value >= 10) {
    std::memcpy(end - 2, &kDigitPairs[2 * value], 2);
  } else {
    end[-1] = static_cast<char>('0' + value);
  }
}

}  // namespace

void Text::add_decimal(std::uint64_t value, std::size_t width, char fill) {
  write_backwards(padded(decimal_digits(value), width, fill), value);
}

void Text::add_signed(std::int64_t value, std::size_t width) {
  const auto bits = static_cast<std::uint64_t>(value);
  if (value >= 0) return add_decimal(bits, width);
  const std::size_t digits = decimal_digits(-bits);
  add_right("-", width - std::min(width, digits));
  add_decimal(-bits);
}

void Text::add_hex(std::uint64_t value, std::size_t width, char fill) {
  char* at = padded((static_cast<std::size_t>(std::bit_width(value | 1U)) + 3) / 4, width, fill);
  do {
    *--at = "0123456789abcdef"[value & 0xfU];
    value >>= 4;
  } while (value != 0);
}

void Text::grow(std::size_t more) {
  constexpr std::size_t kLeastCapacity = 4096;
  const std::string_view kept = view();
  const std::size_t capacity = std::max(kLeastCapacity, 2 * kept.size() + more);
  auto larger = std::make_unique_for_overwrite<char[]>(capacity + kBlock);  // NOLINT(modernize-avoid-c-arrays)
  end_ = std::copy_n(kept.data(), kept.size(), larger.get());
  limit_ = larger.get() + capacity;
  storage_ = std::move(larger);
}

std::string_view Text::escaped(std::string_view text) {
  escaped_.clear();
  exporting::append_printable(escaped_, text);
  return escaped_;
}

}  // namespace perfmill::script
