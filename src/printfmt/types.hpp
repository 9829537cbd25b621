#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "perfmill/bytes.hpp"

namespace perfmill::printfmt {

/// How the recorded kernel lays out numbers.
struct Machine {
  unsigned long_size = 8;
  bool swapped = false;

  /// `size` is 1, 2, 4 or 8.
  std::uint64_t load(const std::byte* at, std::size_t size) const {
    if (size == 8) return detail::load<std::uint64_t>(at, swapped);
    if (size == 4) return detail::load<std::uint32_t>(at, swapped);
    return size == 2 ? detail::load<std::uint16_t>(at, swapped) : detail::load<std::uint8_t>(at, swapped);
  }
};

class Tokens;

/// A C integer or pointer type. Its values are held in 64 bits, sign-extended if it is signed.
struct Type {
  unsigned size = 4;
  bool is_signed = true;

  /// The value's own bits, without the sign's extension.
  std::uint64_t truncate(std::uint64_t value) const { return value & (~std::uint64_t{0} >> (64 - 8 * size)); }
  /// As a C cast to this type does.
  std::uint64_t convert(std::uint64_t value) const {
    const unsigned spare = 64 - 8 * size;
    return is_signed ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value << spare) >> spare) : truncate(value);
  }
};

inline constexpr Type kInt{4, true};

inline Type promoted(Type type) { return type.size < kInt.size ? kInt : type; }

/// C's usual arithmetic conversions.
Type common_type(Type left, Type right);

/// A type as a cast, sizeof or a declaration spells it.
struct TypeName {
  std::optional<Type> base;  ///< Empty for a struct, void or an unknown typedef.
  unsigned stars = 0;
  bool is_bool = false;
  bool is_certain = false;  ///< It cannot be the name of a variable or constant.
};

/// Takes all the names and stars that come next.
TypeName take_type_name(Tokens& tokens, unsigned long_size);

}  // namespace perfmill::printfmt
