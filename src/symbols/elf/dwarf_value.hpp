#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "symbols/elf/dwarf_cursor.hpp"

namespace perfmill::symbols {

/// What the size of a value depends on, apart from its form.
struct DwarfFormat {
  std::uint8_t version = 0;
  std::uint8_t address_size = 0;
  std::uint8_t offset_size = 0;
  bool swapped = false;

  auto operator<=>(const DwarfFormat&) const = default;
};

struct DwarfValue {
  std::uint64_t form = 0;    ///< 0 if the attribute is absent.
  std::uint64_t number = 0;  ///< For DW_FORM_string, the offset of the text itself.

  explicit operator bool() const { return form != 0; }
  std::uint64_t number_or(std::uint64_t absent) const { return form != 0 ? number : absent; }
};

struct InitialLength {
  std::uint64_t length = 0;
  std::uint8_t offset_size = 0;
};

InitialLength read_initial_length(DwarfCursor& in);
/// Nothing if the size varies, or the form is unknown.
std::optional<unsigned> size_of_form(std::uint64_t form, DwarfFormat format);
/// A form that is unknown makes the cursor fail.
DwarfValue read_value(DwarfCursor& in, std::uint64_t form, DwarfFormat format);

/// Empty if the offset is beyond the section.
inline Bytes bytes_from(Bytes section, std::uint64_t offset) {
  return offset < section.size() ? section.subspan(offset) : Bytes();
}

/// Up to the first zero; empty without one.
inline std::string_view text_in(Bytes bytes) {
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const std::size_t end = text.find('\0');
  return text.substr(0, end == std::string_view::npos ? 0 : end);
}

}  // namespace perfmill::symbols
