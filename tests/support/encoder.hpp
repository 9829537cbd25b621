#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace perfmill::test {

/// Appends values in a given byte order: `Encoder(order).u32(1).str("cpu").data()`.
class Encoder {
 public:
  explicit Encoder(std::endian order = std::endian::little) : order_(order) {}

  Encoder& u8(std::uint64_t value) { return integer(value, 1); }
  Encoder& u16(std::uint64_t value) { return integer(value, 2); }
  Encoder& u32(std::uint64_t value) { return integer(value, 4); }
  Encoder& u64(std::uint64_t value) { return integer(value, 8); }
  Encoder& words(const std::vector<std::uint64_t>& values) {
    for (const std::uint64_t value : values) u64(value);
    return *this;
  }
  /// A 64-bit C bitfield with members of these widths, given as a little-endian machine holds it.
  Encoder& bitfield(std::uint64_t word, const std::vector<unsigned>& widths) {
    if (order_ == std::endian::little) return u64(word);
    std::uint64_t mirrored = 0;
    for (unsigned first = 0, member = 0, width = 0; first < 64; first += width, ++member) {
      width = member < widths.size() ? widths[member] : 1;
      mirrored = mirrored << width | (word >> first & ((std::uint64_t{1} << width) - 1));
    }
    return u64(mirrored);
  }

  Encoder& bytes(std::string_view bytes) {
    data_ += bytes;
    return *this;
  }
  Encoder& zeros(std::size_t count) { return bytes(std::string(count, '\0')); }
  Encoder& align(std::size_t multiple = 8) { return zeros((multiple - size() % multiple) % multiple); }
  Encoder& cstr(std::string_view text) { return bytes(text).zeros(1); }
  /// A string of a feature section: its padded length, then the text.
  Encoder& str(std::string_view text) {
    const std::string padded = Encoder().cstr(text).align(64).data();
    return u32(padded.size()).bytes(padded);
  }

  std::string data() const { return data_; }
  std::size_t size() const { return data_.size(); }

 private:
  Encoder& integer(std::uint64_t value, unsigned size) {
    for (unsigned i = 0; i < size; ++i) {
      data_ += static_cast<char>(value >> 8 * (order_ == std::endian::little ? i : size - 1 - i));
    }
    return *this;
  }

  std::endian order_;
  std::string data_;
};

}  // namespace perfmill::test
