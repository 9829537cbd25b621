#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "printfmt/printer.hpp"

namespace perfmill::printfmt {

/// One `%` of a format string, with its flags.
struct Conversion {
  enum class Kind : std::uint8_t { percent, integer, character, string, pointer, symbol, pointee };

  Kind kind = Kind::percent;
  char letter = '%';
  unsigned size = 4;  ///< Of an integer, in bytes.
  bool is_long = false;
  bool is_left_aligned = false;
  bool is_zero_padded = false;
  bool is_alternate = false;
  char positive_sign = '\0';
  bool takes_width = false;
  bool takes_precision = false;
  std::optional<std::size_t> width;
  std::optional<std::size_t> precision;
  std::string_view extension;  ///< What follows `%p`.

  /// For the arguments of a `*`, which are C ints.
  void set_width(std::uint64_t argument);
  void set_precision(std::uint64_t argument);
};

/// Takes the conversion from the text that follows a `%`. Empty if there is none.
std::optional<Conversion> take_conversion(std::string_view& text, unsigned long_size);

/// For the kinds that take a number: integer, character, pointer and symbol.
void print_number(const Conversion& conversion, std::uint64_t value, const KernelNamer& namer, std::string& out);

/// Applies precision and width to the string that was appended from `start` on.
void fit_string(const Conversion& conversion, std::size_t start, std::string& out);

}  // namespace perfmill::printfmt
