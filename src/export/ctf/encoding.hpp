#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

#include "base/hex.hpp"
#include "perfmill/bytes.hpp"

// A trace has the byte order of its recording, so most fields are plain copies.
namespace perfmill::ctf {

/// An event starts with its class's 32-bit id and its 64-bit timestamp.
inline constexpr std::size_t kEventHeaderSize = 12;

inline std::uint64_t stamp_of(const std::byte* event, bool swapped) {
  return detail::load<std::uint64_t>(event + 4, swapped);
}

/// Writes fields one after the other, into room that the caller has made.
class Encoder {
 public:
  /// How far copy() may read and write beyond its field.
  static constexpr std::size_t kOvershoot = 32;
  /// The bytes that text() makes of one, at most.
  static constexpr std::size_t kTextGrowth = 4;

  Encoder(std::byte* at, bool swapped) : at_(at), swapped_(swapped) {}

  std::byte* position() const { return at_; }

  template <std::integral T>
  void put(T value) {
    detail::store(at_, value, swapped_);
    at_ += sizeof value;
  }
  void event_header(std::uint32_t id, std::uint64_t stamp) {
    put(id);
    put(stamp);
  }
  void length(std::size_t count) { put(static_cast<std::uint32_t>(count)); }
  void bytes(Bytes value) {
    if (!value.empty()) std::memcpy(at_, value.data(), value.size());
    at_ += value.size();
  }
  void sequence(Bytes elements, std::size_t element_size = 1) {
    const std::size_t count = elements.size() / element_size;
    length(count);
    bytes(elements.first(count * element_size));
  }
  /// For a field inside a record. Moves of a constant size need no call.
  void copy(const std::byte* from, std::size_t size) {
    std::size_t done = 0;
    do {
      std::memcpy(at_ + done, from + done, kOvershoot);
      done += kOvershoot;
    } while (done < size);
    at_ += size;
  }
  /// Up to the first NUL. As in perf's traces, a byte outside printable ASCII becomes `\xNN`.
  void text(std::string_view value) {
    for (const char letter : value) {
      const auto code = static_cast<std::uint8_t>(letter);
      if (code >= ' ' && code <= '~') {
        put(code);
        continue;
      }
      if (code == 0) break;
      for (const char part : {'\\', 'x', base::hex_digit(code >> 4U), base::hex_digit(code)}) put(part);
    }
    put('\0');
  }

 private:
  std::byte* at_;
  bool swapped_;
};

/// Growing memory for encoded events, which is never zeroed.
class EventBuffer {
 public:
  explicit EventBuffer(bool swapped) : swapped_(swapped) {}

  std::byte* data() const { return memory_.get(); }
  std::size_t size() const { return size_; }
  Bytes slice(std::size_t begin, std::size_t end) const { return {data() + begin, end - begin}; }
  void truncate(std::size_t size) { size_ = size; }

  /// For up to `most` bytes at the end, which count once they are given to keep().
  Encoder room(std::size_t most) {
    if (size_ + most + Encoder::kOvershoot > capacity_) grow(size_ + most + Encoder::kOvershoot);
    return {data() + size_, swapped_};
  }
  void keep(const Encoder& encoder) { size_ = static_cast<std::size_t>(encoder.position() - data()); }

  void append(Bytes bytes) {
    Encoder out = room(bytes.size());
    out.bytes(bytes);
    keep(out);
  }
  void append_number(std::integral auto value) {
    Encoder out = room(sizeof value);
    out.put(value);
    keep(out);
  }
  void append_text(std::string_view value) {
    Encoder out = room(Encoder::kTextGrowth * value.size() + 1);
    out.text(value);
    keep(out);
  }

 private:
  void grow(std::size_t needed) {
    capacity_ = std::max(needed, 2 * capacity_);
    auto larger = std::make_unique_for_overwrite<std::byte[]>(capacity_);
    std::copy_n(data(), size_, larger.get());
    memory_ = std::move(larger);
  }

  std::unique_ptr<std::byte[]> memory_;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
  bool swapped_;
};

}  // namespace perfmill::ctf
