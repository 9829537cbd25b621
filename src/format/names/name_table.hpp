#pragma once

#include <bit>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace perfmill::format {

using Names = std::initializer_list<std::string_view>;

/// For enumerators that count up from `first`.
template <class Enum>
constexpr std::string_view name_in_sequence(Enum value, Names names, Enum first = Enum{}) {
  const std::uint64_t index = static_cast<std::uint64_t>(value) - static_cast<std::uint64_t>(first);
  return index < names.size() ? names.begin()[index] : std::string_view();
}

/// For enumerators that are single bits, named from the lowest.
template <class Enum>
constexpr std::string_view name_of_bit(Enum value, Names names) {
  const auto bit = static_cast<std::uint64_t>(value);
  return std::has_single_bit(bit) ? name_in_sequence(std::countr_zero(bit), names) : std::string_view();
}

}  // namespace perfmill::format
