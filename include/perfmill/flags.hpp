#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace perfmill {

/// Every enumeration that describes a recording has a name_of() overload, which is empty for a value that it does not
/// know.
template <class Enum>
concept NamedEnum = std::is_enum_v<Enum> && requires(Enum value) {
  { name_of(value) } -> std::same_as<std::string_view>;
};

/// A set of the single-bit values of Enum. Bits without a name are kept.
template <class Enum>
class Flags {
 public:
  constexpr Flags() = default;
  constexpr explicit Flags(std::uint64_t bits) : bits_(bits) {}

  constexpr bool has(Enum flag) const { return (bits_ & static_cast<std::uint64_t>(flag)) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr std::uint64_t bits() const { return bits_; }
  constexpr Flags with(Enum flag) const { return Flags(bits_ | static_cast<std::uint64_t>(flag)); }
  constexpr bool operator==(const Flags&) const = default;

  /// Calls visit(Enum) for each bit that is set, lowest first.
  template <class Visit>
  constexpr void for_each(Visit visit) const {
    for (std::uint64_t rest = bits_; rest != 0; rest &= rest - 1) visit(static_cast<Enum>(rest & -rest));
  }

 private:
  std::uint64_t bits_ = 0;
};

/// The value's name, or `unknown(N)`.
template <NamedEnum Enum>
std::string to_string(Enum value) {
  const std::string_view name = name_of(value);
  return name.empty() ? "unknown(" + std::to_string(static_cast<std::uint64_t>(value)) + ")" : std::string(name);
}

/// The names of the flags, joined by `|`.
template <NamedEnum Enum>
std::string to_string(Flags<Enum> flags) {
  std::string text;
  flags.for_each([&](Enum flag) { text += (text.empty() ? "" : "|") + to_string(flag); });
  return text;
}

template <class Traits, NamedEnum Enum>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, Enum value) {
  return out << to_string(value);
}

template <class Traits, NamedEnum Enum>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, Flags<Enum> flags) {
  return out << to_string(flags);
}

}  // namespace perfmill
