#pragma once

#include <cstdint>
#include <string_view>

#include "perfmill/bytes.hpp"
#include "perfmill/error.hpp"

namespace perfmill::format {

/// Reads metadata from front to back, and throws Error (damaged) rather than pass its end.
class Cursor {
 public:
  Cursor(Bytes bytes, bool swapped) : rest_(bytes), swapped_(swapped) {}

  std::size_t remaining() const { return rest_.size(); }
  bool at_end() const { return rest_.empty(); }
  Bytes rest() const { return rest_; }
  bool swapped() const { return swapped_; }

  Bytes bytes(std::uint64_t size) {
    if (size > rest_.size()) throw Error(ErrorCode::damaged, "it ends too early");
    const Bytes taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
  }

  template <class T>
  T read() {
    return detail::load<T>(bytes(sizeof(T)).data(), swapped_);
  }
  std::uint32_t u32() { return read<std::uint32_t>(); }
  std::uint64_t u64() { return read<std::uint64_t>(); }

  /// A count of items that take at least `item_size` bytes each, so that it is safe to reserve room for them.
  template <class T = std::uint32_t>
  std::size_t count(std::size_t item_size) {
    const T count = read<T>();
    if (count > rest_.size() / item_size) throw Error(ErrorCode::damaged, "it counts more items than it has room for");
    return count;
  }

  /// A 32-bit length, and that many bytes of padded text.
  std::string_view string() { return detail::up_to_nul(bytes(u32())); }

  std::string_view c_string() {
    const std::string_view text = detail::up_to_nul(rest_);
    bytes(text.size() + 1);
    return text;
  }

 private:
  Bytes rest_;
  bool swapped_;
};

}  // namespace perfmill::format
