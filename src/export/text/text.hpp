#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

#include "perfmill/bytes.hpp"

namespace perfmill::exporting {

/// Text that is being put together. A `width` is a minimum, and pads on the left unless the name says otherwise.
class Text {
 public:
  /// So many bytes after the end may be read and written.
  static constexpr std::size_t kSlack = 64;

  /// With `escapes`, add_foreign() makes control characters visible.
  explicit Text(bool escapes) : escapes_(escapes) { grow(0); }

  std::string_view view() const { return {storage_.get(), size()}; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - storage_.get()); }
  void clear() { end_ = storage_.get(); }

  /// Drops what lies beyond that size.
  void cut(std::size_t size) { end_ = storage_.get() + std::min(size, this->size()); }

  [[gnu::always_inline]] void add(char character) { *extend(1) = character; }
  [[gnu::always_inline]] void add(std::string_view text) {
    std::char_traits<char>::copy(extend(text.size()), text.data(), text.size());
  }
  /// Cheaper than add(), for text after which kSlack more bytes may be read.
  void add_with_slack(std::string_view text) {
    char* const start = extend(text.size());
    for (std::size_t at = 0; at < text.size(); at += kSlack) std::memcpy(start + at, text.data() + at, kSlack);
  }
  /// For text from a recording or a binary.
  void add_foreign(std::string_view text, std::size_t width = 0) {
    if (escapes_) [[unlikely]] {
      text = escaped(text);
    }
    add_right(text, width);
  }
  void add_right(std::string_view text, std::size_t width) {
    std::copy_n(text.data(), text.size(), padded(text.size(), width, ' ') - text.size());
  }
  /// Pads with spaces what was added since the text had the size `start`.
  void pad_right(std::size_t start, std::size_t width) { padded(0, width - std::min(width, size() - start), ' '); }

  [[gnu::always_inline]] void add_decimal(std::uint64_t value, std::size_t width = 0, char fill = ' ') {
    // If the number fits its column, what follows need not wait to learn how many digits there are.
    const std::size_t shown = std::min<std::size_t>(width, 8);
    if (value >= kFirstTooWide[shown]) return add_wide_decimal(value, width, fill);
    const std::uint64_t digits = spread_digits(value);
    const std::uint64_t blank = (std::uint64_t{1} << (8 * leading_zeros(digits))) - 1;
    const std::uint64_t fills = kEachByte * static_cast<std::uint8_t>(fill);
    store_last((fills & blank) | ((digits + kEachByte * '0') & ~blank), shown, padded(0, width, fill));
  }
  [[gnu::always_inline]] void add_signed(std::int64_t value, std::size_t width = 0) {
    if (value < 0) return add_right(std::to_string(value), width);
    add_decimal(static_cast<std::uint64_t>(value), width);
  }
  void add_hex(std::uint64_t value, std::size_t width = 0, char fill = ' ');

 private:
  static constexpr std::uint64_t kEightDigits = 100'000'000;
  static constexpr std::uint64_t kEachByte = 0x0101010101010101;
  /// By width.
  static constexpr std::array<std::uint64_t, 9> kFirstTooWide{0,       10,        100,        1'000,       10'000,
                                                              100'000, 1'000'000, 10'000'000, kEightDigits};

  /// A byte for each of eight digits, the first in the lowest. Each step divides all lanes at once, by multiplying.
  [[gnu::always_inline]] static std::uint64_t spread_digits(std::uint64_t value) {
    const std::uint64_t fours = value / 10'000 | (value % 10'000) << 32;
    const std::uint64_t hundreds = (fours * 10'486 >> 20) & 0x0000007f0000007f;
    const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const std::uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
  }

  static std::size_t leading_zeros(std::uint64_t digits) {
    return static_cast<std::size_t>(std::countr_zero(digits | std::uint64_t{1} << 56)) / 8;
  }
  /// Writes the last `count` of eight letters, so that they end at `end`.
  static void store_last(std::uint64_t letters, std::size_t count, char* end) {
    detail::store(reinterpret_cast<std::byte*>(end - count), letters >> (8 * (8 - count)),
                  std::endian::native == std::endian::big);
  }

  /// Returns where the new bytes start.
  [[gnu::always_inline]] char* extend(std::size_t size) {
    if (size > static_cast<std::size_t>(limit_ - end_)) [[unlikely]] {
      grow(size);
    }
    end_ += size;
    return end_ - size;
  }

  /// Makes room for `size` bytes after their padding, and returns its end.
  [[gnu::always_inline]] char* padded(std::size_t size, std::size_t width, char fill) {
    constexpr std::size_t kUsualWidth = 16;
    char* const start = extend(std::max(size, width));
    if (width <= kUsualWidth) {
      std::memset(start, fill, kUsualWidth);
    } else {
      std::memset(start, fill, width);
    }
    return end_;
  }

  void add_wide_decimal(std::uint64_t value, std::size_t width, char fill);
  void grow(std::size_t more);
  std::string_view escaped(std::string_view text);

  bool escapes_;
  std::unique_ptr<char[]> storage_;  // NOLINT(modernize-avoid-c-arrays): a vector would zero it.
  char* end_ = nullptr;
  char* limit_ = nullptr;
  std::string escaped_;
};

}  // namespace perfmill::exporting
