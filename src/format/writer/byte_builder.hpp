#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "perfmill/bytes.hpp"

namespace perfmill::format {

/// Builds metadata from front to back: the counterpart of Cursor.
class ByteBuilder {
 public:
  explicit ByteBuilder(std::endian byte_order) : swapped_(byte_order != std::endian::native) {}

  std::size_t size() const { return bytes_.size(); }
  std::vector<std::byte> take() { return std::exchange(bytes_, {}); }

  ByteBuilder& bytes(Bytes more) {
    bytes_.insert(bytes_.end(), more.begin(), more.end());
    return *this;
  }
  ByteBuilder& zeros(std::size_t count) {
    bytes_.insert(bytes_.end(), count, std::byte{0});
    return *this;
  }

  template <class T>
  ByteBuilder& number(std::uint64_t value) {
    zeros(sizeof(T));
    detail::store(&bytes_[size() - sizeof(T)], static_cast<T>(value), swapped_);
    return *this;
  }
  ByteBuilder& u32(std::uint64_t value) { return number<std::uint32_t>(value); }
  ByteBuilder& u64(std::uint64_t value) { return number<std::uint64_t>(value); }

  ByteBuilder& text(std::string_view text) { return bytes(std::as_bytes(std::span(text))); }
  ByteBuilder& c_string(std::string_view value) { return text(value).zeros(1); }
  /// A 32-bit length, and the text padded as perf pads it.
  ByteBuilder& string(std::string_view value) {
    const std::size_t padding = 64 - value.size() % 64;
    return u32(value.size() + padding).text(value).zeros(padding);
  }

 private:
  std::vector<std::byte> bytes_;
  bool swapped_;
};

}  // namespace perfmill::format
