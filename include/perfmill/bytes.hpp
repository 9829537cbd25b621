#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace perfmill {

/// Bytes that belong to something else, and live as long as that does.
using Bytes = std::span<const std::byte>;

/// Nothing in here is part of the API, nor is any function that takes something from here.
namespace detail {

/// Marks a constructor or function that trusts its arguments, and so is only for the library.
struct Unchecked {};

template <std::integral T>
constexpr T byteswap(T value) {
  if constexpr (sizeof(T) == 8) return static_cast<T>(__builtin_bswap64(static_cast<std::uint64_t>(value)));
  if constexpr (sizeof(T) == 4) return static_cast<T>(__builtin_bswap32(static_cast<std::uint32_t>(value)));
  if constexpr (sizeof(T) == 2) return static_cast<T>(__builtin_bswap16(static_cast<std::uint16_t>(value)));
  return value;
}

/// Records are not aligned, and `swapped` says that their producer had the other byte order.
template <std::integral T>
T load(const std::byte* at, bool swapped) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return swapped ? byteswap(value) : value;
}

template <std::integral T>
void store(std::byte* at, T value, bool swapped) {
  if (swapped) value = byteswap(value);
  std::memcpy(at, &value, sizeof value);
}

constexpr bool is_big_endian(bool swapped) { return swapped != (std::endian::native == std::endian::big); }

constexpr std::uint64_t bits(std::uint64_t word, unsigned first, unsigned width) {
  return (word >> first) & ((std::uint64_t{1} << width) - 1);
}

/// A member of a 64-bit C bitfield, by its little-endian position. Big-endian compilers fill from the other end.
constexpr std::uint64_t bitfield(std::uint64_t word, unsigned first, unsigned width, bool swapped) {
  return bits(word, is_big_endian(swapped) ? 64 - first - width : first, width);
}

inline std::string_view as_text(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

inline std::string_view up_to_nul(Bytes bytes) {
  const std::string_view text = as_text(bytes);
  return text.substr(0, text.find('\0'));
}

/// Iterates over a view that makes its elements on demand with operator[].
template <class View>
class IndexIterator {
 public:
  using value_type = typename View::value_type;
  using difference_type = std::ptrdiff_t;

  IndexIterator() = default;
  IndexIterator(const View& view, std::size_t index) : view_(view), index_(index) {}

  value_type operator*() const { return view_[index_]; }
  IndexIterator& operator++() {
    ++index_;
    return *this;
  }
  IndexIterator operator++(int) { return {view_, index_++}; }
  bool operator==(const IndexIterator& other) const { return index_ == other.index_; }

 private:
  View view_;
  std::size_t index_ = 0;
};

}  // namespace detail

/// 64-bit values inside a record, given in the host's byte order. A view that lives as long as the record.
class Words {
 public:
  using value_type = std::uint64_t;

  Words() = default;
  Words(detail::Unchecked /*tag*/, const std::byte* data, std::size_t size, bool swapped)
      : data_(data), size_(size), swapped_(swapped) {}

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::uint64_t operator[](std::size_t index) const { return detail::load<std::uint64_t>(data_ + 8 * index, swapped_); }
  detail::IndexIterator<Words> begin() const { return {*this, 0}; }
  detail::IndexIterator<Words> end() const { return {*this, size_}; }
  /// As stored, in the producer's byte order.
  Bytes bytes() const { return {data_, 8 * size_}; }

 private:
  const std::byte* data_ = nullptr;
  std::size_t size_ = 0;
  bool swapped_ = false;
};

}  // namespace perfmill
