#pragma once

#include <algorithm>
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

  void add(char character) { *extend(1) = character; }
  void add(std::string_view text) { std::char_traits<char>::copy(extend(text.size()), text.data(), text.size()); }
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

  void add_decimal(std::uint64_t value, std::size_t width = 0, char fill = ' ') {
    if (value >= kEightDigits) return add_long_decimal(value, width, fill);
    const std::uint64_t digits = spread_digits(value);
    const auto zeros = static_cast<std::size_t>(std::countr_zero(digits | std::uint64_t{1} << 56)) / 8;
    const std::uint64_t letters = (digits + 0x3030303030303030) >> (8 * zeros);
    char* const start = padded(8 - zeros, width, fill) - (8 - zeros);
    detail::store(reinterpret_cast<std::byte*>(start), letters, std::endian::native == std::endian::big);
  }
  void add_signed(std::int64_t value, std::size_t width = 0) {
    if (value < 0) return add_right(std::to_string(value), width);
    add_decimal(static_cast<std::uint64_t>(value), width);
  }
  void add_hex(std::uint64_t value, std::size_t width = 0, char fill = ' ');

 private:
  static constexpr std::uint64_t kEightDigits = 100'000'000;

  /// A byte for each of eight digits, the first in the lowest. Each step divides all lanes at once, by multiplying.
  static std::uint64_t spread_digits(std::uint64_t value) {
    const std::uint64_t fours = value / 10'000 | (value % 10'000) << 32;
    const std::uint64_t hundreds = (fours * 10'486 >> 20) & 0x0000007f0000007f;
    const std::uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const std::uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;
    return tens | (twos - 10 * tens) << 8;
  }

  /// Returns where the new bytes start.
  char* extend(std::size_t size) {
    if (size > static_cast<std::size_t>(limit_ - end_)) [[unlikely]] {
      grow(size);
    }
    end_ += size;
    return end_ - size;
  }

  /// Makes room for `size` bytes after their padding, and returns its end.
  char* padded(std::size_t size, std::size_t width, char fill) {
    constexpr std::size_t kUsualWidth = 16;
    char* const start = extend(std::max(size, width));
    if (width <= kUsualWidth) {
      std::memset(start, fill, kUsualWidth);
    } else {
      std::memset(start, fill, width);
    }
    return end_;
  }

  void add_long_decimal(std::uint64_t value, std::size_t width, char fill);
  void grow(std::size_t more);
  std::string_view escaped(std::string_view text);

  bool escapes_;
  std::unique_ptr<char[]> storage_;  // NOLINT(modernize-avoid-c-arrays): a vector would zero it.
  char* end_ = nullptr;
  char* limit_ = nullptr;
  std::string escaped_;
};

}  // namespace perfmill::exporting
