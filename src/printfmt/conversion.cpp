#include "printfmt/conversion.hpp"

#include <algorithm>
#include <charconv>

#include "base/parse.hpp"
#include "printfmt/numbers.hpp"
#include "printfmt/pointee.hpp"
#include "printfmt/types.hpp"

namespace perfmill::printfmt {
namespace {

using base::take_prefix;
using Kind = Conversion::Kind;

/// No payload is longer.
constexpr std::size_t kMaxWidth = 65535;

void take_flags(std::string_view& text, Conversion& conversion) {
  const std::string_view flags = text.substr(0, text.find_first_not_of("-0#+ "));
  text.remove_prefix(flags.size());
  for (const char flag : flags) {
    if (flag == '-') conversion.is_left_aligned = true;
    if (flag == '0') conversion.is_zero_padded = true;
    if (flag == '#') conversion.is_alternate = true;
    if (flag == '+' || (flag == ' ' && conversion.positive_sign == '\0')) conversion.positive_sign = flag;
  }
}

std::optional<std::size_t> take_count(std::string_view& text) {
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return std::min(count, kMaxWidth);
}

void take_size(std::string_view& text, unsigned long_size, Conversion& conversion) {
  if (take_prefix(text, "h")) {
    conversion.size = take_prefix(text, "h") ? 1 : 2;
  } else if (take_prefix(text, "ll") || take_prefix(text, "L") || take_prefix(text, "j")) {
    conversion.size = 8;
  } else if (take_prefix(text, "l") || take_prefix(text, "z") || take_prefix(text, "Z") || take_prefix(text, "t")) {
    conversion.size = long_size;
    conversion.is_long = true;
  }
}

void take_extension(std::string_view& text, Conversion& conversion) {
  const bool is_symbol = text.substr(0, 1).find_first_of("sSfFB") == 0;
  conversion.extension = text.substr(0, is_symbol ? 1 : pointee_extension_size(text));
  text.remove_prefix(conversion.extension.size());
  conversion.kind = conversion.extension.empty() ? Kind::pointer : Kind::pointee;
  if (is_symbol) conversion.kind = Kind::symbol;
}

void pad(const Conversion& conversion, std::size_t start, std::string& out) {
  const std::size_t size = out.size() - start;
  const std::size_t width = conversion.width.value_or(0);
  if (size < width) out.insert(conversion.is_left_aligned ? out.size() : start, width - size, ' ');
}

void print_integer(const Conversion& conversion, std::uint64_t value, std::string& out) {
  const char letter = conversion.letter;
  const bool is_signed = letter == 'd' || letter == 'i';
  const bool is_hex = letter == 'x' || letter == 'X';
  const std::size_t start = out.size();
  value = Type{conversion.size, is_signed}.convert(value);
  if (is_signed && static_cast<std::int64_t>(value) < 0) {
    out += '-';
    value = 0 - value;
  } else if (is_signed && conversion.positive_sign != '\0') {
    out += conversion.positive_sign;
  } else if (conversion.is_alternate && is_hex && value != 0) {
    (out += '0') += letter;
  }

  std::size_t digits = conversion.precision.value_or(1);
  if (conversion.is_zero_padded && !conversion.is_left_aligned && !conversion.precision) {
    const std::size_t prefix = out.size() - start;
    digits = std::max(conversion.width.value_or(0), prefix + 1) - prefix;
  }
  const std::size_t first_digit = out.size();
  if (value != 0 || digits != 0) append_number(out, value, is_hex ? 16 : (letter == 'o' ? 8 : 10), digits);
  if (letter == 'o' && conversion.is_alternate && out[first_digit] != '0') out.insert(first_digit, 1, '0');
  if (letter == 'X') raise_hex_digits(out, first_digit);
}

void print_symbol(char letter, std::uint64_t address, const KernelNamer& namer, std::string& out) {
  const std::optional<KernelSymbol> symbol = namer ? namer(address) : std::nullopt;
  if (!symbol) return append_0x(out, address);
  out += symbol->name;
  if (letter != 's' && letter != 'f') append_0x(out += '+', symbol->offset);
}

}  // namespace

void Conversion::set_width(std::uint64_t argument) {
  const auto value = static_cast<std::int64_t>(kInt.convert(argument));
  if (value < 0) is_left_aligned = true;
  width = std::min(static_cast<std::size_t>(value < 0 ? -value : value), kMaxWidth);
}

void Conversion::set_precision(std::uint64_t argument) {
  const auto value = static_cast<std::int64_t>(kInt.convert(argument));
  precision.reset();
  if (value >= 0) precision = std::min(static_cast<std::size_t>(value), kMaxWidth);
}

std::optional<Conversion> take_conversion(std::string_view& text, unsigned long_size) {
  Conversion conversion;
  if (take_prefix(text, "%")) return conversion;
  take_flags(text, conversion);
  conversion.takes_width = take_prefix(text, "*");
  if (!conversion.takes_width) conversion.width = take_count(text);
  if (take_prefix(text, ".")) {
    conversion.takes_precision = take_prefix(text, "*");
    if (!conversion.takes_precision) conversion.precision = take_count(text).value_or(0);
  }
  take_size(text, long_size, conversion);
  if (text.substr(0, 1).find_first_of("diouxXcsp") != 0) return std::nullopt;
  conversion.letter = text[0];
  text.remove_prefix(1);
  conversion.kind = Kind::integer;
  if (conversion.letter == 'c') conversion.kind = Kind::character;
  if (conversion.letter == 's') conversion.kind = Kind::string;
  if (conversion.letter == 'p') take_extension(text, conversion);
  return conversion;
}

void print_number(const Conversion& conversion, std::uint64_t value, const KernelNamer& namer, std::string& out) {
  const std::size_t start = out.size();
  switch (conversion.kind) {
    case Kind::integer:
      print_integer(conversion, value, out);
      return pad(conversion, start, out);
    case Kind::character:
      if (static_cast<char>(value) != '\0') out += static_cast<char>(value);
      return pad(conversion, start, out);
    case Kind::symbol:
      return print_symbol(conversion.extension[0], value, namer, out);
    default:
      if (value != 0) return append_0x(out, value);
      out += "(nil)";
  }
}

void fit_string(const Conversion& conversion, std::size_t start, std::string& out) {
  if (conversion.precision && out.size() - start > *conversion.precision) out.resize(start + *conversion.precision);
  pad(conversion, start, out);
}

}  // namespace perfmill::printfmt
