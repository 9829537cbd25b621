#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <string_view>

namespace perfmill::script {

/// Text that is being put together. A `width` is a minimum, and pads on the left unless the name says otherwise.
class Text {
 public:
  /// With `escapes`, add_foreign() makes control characters visible.
  explicit Text(bool escapes) : escapes_(escapes) { grow(0); }

  std::string_view view() const { return {storage_.get(), size()}; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - storage_.get()); }
  void clear() { end_ = storage_.get(); }

  void add(char character) { *extend(1) = character; }
  void add(std::string_view text) { std::copy_n(text.data(), text.size(), extend(text.size())); }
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

  /// A part of another Text, which can be copied in whole blocks.
  void add_part(const Text& other, std::size_t start, std::size_t size) {
    const char* const from = other.storage_.get() + start;
    char* const to = extend(size);
    for (std::size_t done = 0; done < size; done += kBlock) std::memcpy(to + done, from + done, kBlock);
  }

  void add_decimal(std::uint64_t value, std::size_t width = 0, char fill = ' ');
  void add_signed(std::int64_t value, std::size_t width = 0);
  void add_hex(std::uint64_t value, std::size_t width = 0, char fill = ' ');

 private:
  /// So many bytes after the end may be read and written.
  static constexpr std::size_t kBlock = 64;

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

  void grow(std::size_t more);
  std::string_view escaped(std::string_view text);

  bool escapes_;
  std::unique_ptr<char[]> storage_;  // NOLINT(modernize-avoid-c-arrays): a vector would zero it.
  char* end_ = nullptr;
  char* limit_ = nullptr;
  std::string escaped_;
};

}  // namespace perfmill::script
