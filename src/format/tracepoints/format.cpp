#include <algorithm>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/parse.hpp"
#include "perfmill/error.hpp"
#include "perfmill/tracepoint.hpp"

namespace perfmill {
namespace {

using Kind = TracepointField::Kind;
using Location = TracepointField::Location;
constexpr auto kNowhere = std::string_view::npos;

bool is_integer_size(std::uint64_t size) { return size == 1 || size == 2 || size == 4 || size == 8; }

bool is_name_character(char c) {
  return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// The properties of a C type that follow from its name.
struct CType {
  unsigned size = 0;  ///< 0 if unknown.
  bool is_signed = false;
  bool is_character = false;
  bool is_pointer_or_long = false;
};

/// For `u8`, `__s32`, `__be16`, `uint64_t` and their like.
std::optional<CType> sized_typedef(std::string_view word) {
  base::take_prefix(word, "__");
  if (word.ends_with("_t")) word.remove_suffix(2);
  for (const std::string_view prefix : {"u", "s", "x", "be", "le", "int", "uint", "u_int"}) {
    if (!word.starts_with(prefix)) continue;
    const unsigned bits = base::to_number<unsigned>(word.substr(prefix.size())).value_or(0);
    if (bits % 8 != 0 || !is_integer_size(bits / 8)) continue;
    return CType{.size = bits / 8, .is_signed = base::is_one_of(prefix, {"s", "int"})};
  }
  return std::nullopt;
}

CType named_type(std::string_view word, unsigned long_size) {
  if (word == "char") return {.size = 1, .is_signed = true, .is_character = true};
  if (base::is_one_of(word, {"bool", "_Bool", "u_char"})) return {.size = 1};
  if (word == "short") return {.size = 2, .is_signed = true};
  if (base::is_one_of(word, {"int", "pid_t"})) return {.size = 4, .is_signed = true};
  if (base::is_one_of(word, {"uint", "uid_t", "gid_t", "dev_t", "gfp_t"})) return {.size = 4};
  if (base::is_one_of(word, {"long", "ssize_t"})) return {.size = long_size, .is_signed = true};
  if (base::is_one_of(word, {"ulong", "size_t", "uintptr_t", "cpumask_t"})) return {.size = long_size};
  if (base::is_one_of(word, {"loff_t", "ktime_t"})) return {.size = 8, .is_signed = true};
  return sized_typedef(word).value_or(CType{});
}

CType parse_c_type(std::string_view spelling, unsigned long_size) {
  if (spelling.find('*') != kNowhere) return {.size = long_size, .is_pointer_or_long = true};
  std::string_view name = "int";
  std::string_view sign;
  unsigned longs = 0;
  for (std::string_view rest = spelling; !rest.empty();) {
    const std::string_view word = base::take_until(rest, ' ');
    if (word == "long") ++longs;
    if (base::is_one_of(word, {"signed", "unsigned"})) {
      sign = word;
    } else if (!base::is_one_of(word, {"", "const", "volatile", "int"})) {
      name = word;
    }
  }
  CType type = named_type(name, long_size);
  if (longs > 1) type.size = 8;
  if (!sign.empty()) type = {.size = type.size, .is_signed = sign == "signed"};
  type.is_pointer_or_long = spelling.find("long") != kNowhere;
  return type;
}

/// The parts of `TYPE NAME[...]`. A dynamic array has its brackets in the type.
struct Declaration {
  std::string_view type;
  std::string_view name;
  std::string_view brackets;
};

Declaration split_declaration(std::string_view text) {
  std::size_t end = text.size();
  for (int depth = 0; end > 0 && (depth > 0 || text[end - 1] == ']' || text[end - 1] == ' '); --end) {
    if (text[end - 1] == ']') ++depth;
    if (text[end - 1] == '[') --depth;
  }
  std::size_t start = end;
  while (start > 0 && is_name_character(text[start - 1])) --start;
  return {base::trimmed(text.substr(0, start)), text.substr(start, end - start), base::trimmed(text.substr(end))};
}

/// The size of one element of `[A][B]...`, or 0 unless the bounds are plain numbers that divide `size`.
std::uint32_t size_by_bounds(std::string_view brackets, std::uint32_t size) {
  while (base::take_prefix(brackets, "[")) {
    const std::uint32_t bound = base::to_number<std::uint32_t>(base::take_until(brackets, ']')).value_or(0);
    if (bound == 0 || size % bound != 0) return 0;
    size /= bound;
  }
  return size;
}

void make_bytes(TracepointField& field) {
  field.kind = Kind::array;
  field.element_size = 1;
  field.is_signed = false;
}

/// Decides kind and element size. The stated sizes win over the C type, whose name may mean anything.
void classify(TracepointField& field, const CType& type, std::string_view brackets) {
  const bool is_fixed = field.location == Location::fixed;
  if (is_fixed && brackets.empty()) {
    field.element_size = field.size;
    if (!is_integer_size(field.size)) return make_bytes(field);
  } else if (type.is_character) {
    field.kind = !is_fixed && brackets.find("][") != kNowhere ? Kind::strings : Kind::string;
    field.element_size = 1;
    return;
  } else {
    const std::uint32_t stated = is_fixed && type.size != 1 ? size_by_bounds(brackets, field.size) : 0;
    field.kind = Kind::array;
    field.element_size = stated != 0 ? stated : type.size;
    if (!is_integer_size(field.element_size)) return make_bytes(field);
    if (is_fixed && field.size % field.element_size != 0) return make_bytes(field);
  }
  field.is_address = !field.is_signed && type.is_pointer_or_long;
}

/// Removes `__data_loc` or the like from the type, and returns where the field's data is.
Location take_location(std::string_view& type, std::uint32_t size) {
  if (base::take_prefix(type, "__data_loc")) return Location::data_loc;
  if (base::take_prefix(type, "__rel_loc")) return Location::rel_loc;
  return size == 0 ? Location::rest : Location::fixed;
}

std::optional<std::uint32_t> property(std::string_view properties, std::string_view key) {
  while (!properties.empty()) {
    std::string_view item = base::trimmed(base::take_until(properties, ';'));
    if (base::take_prefix(item, key)) return base::to_number<std::uint32_t>(item);
  }
  return std::nullopt;
}

void check_locator(const TracepointField& field) {
  if (field.location != Location::data_loc && field.location != Location::rel_loc) return;
  if (field.kind == Kind::strings ? field.size % 4 == 0 : field.size == 4) return;
  throw Error(ErrorCode::damaged, "a dynamic field has the size " + std::to_string(field.size));
}

/// Parses the text after `field:`, such as `int prio; offset:8; size:4; signed:1;`. Throws Error (damaged).
TracepointField parse_tracepoint_field(std::string_view line, unsigned long_size) {
  const Declaration declaration = split_declaration(base::trimmed(base::take_until(line, ';')));
  const auto offset = property(line, "offset:");
  const auto size = property(line, "size:");
  if (declaration.name.empty()) throw Error(ErrorCode::damaged, "a field has no name");
  if (!offset || !size) throw Error(ErrorCode::damaged, "a field lacks its offset or size");

  TracepointField field{.name = std::string(declaration.name), .offset = *offset, .size = *size};
  field.type.append(declaration.type).append(declaration.brackets);
  std::string_view spelling = field.type;
  field.location = take_location(spelling, field.size);
  const std::size_t bracket = std::min(spelling.find('['), spelling.size());
  // The oldest kernels give a dynamic string no type.
  const CType type = parse_c_type(spelling.empty() ? "char" : spelling.substr(0, bracket), long_size);
  field.is_signed = property(line, "signed:").value_or(type.is_signed ? 1 : 0) != 0;
  classify(field, type, spelling.substr(bracket));
  if (field.location == Location::rest && field.kind == Kind::strings) field.kind = Kind::string;
  check_locator(field);
  return field;
}

}  // namespace

TracepointFormat TracepointFormat::parse(std::string_view system, std::string_view text, unsigned long_size) {
  const std::string_view name = base::line_after(text, "name:");
  const auto id = base::to_number<std::uint64_t>(base::line_after(text, "ID:"));
  if (name.empty()) throw Error(ErrorCode::damaged, "the format has no name");
  if (!id) throw Error(ErrorCode::damaged, "the format has no ID");

  TracepointFormat parsed;
  parsed.system_ = system;
  parsed.name_ = name;
  parsed.id_ = *id;
  parsed.text_ = text;
  bool all_common = true;
  while (!text.empty()) {
    // The print format may hold line breaks, so it takes the rest of the text.
    if (base::take_prefix(text, "print fmt:")) {
      parsed.print_format_ = base::trimmed(text);
      break;
    }
    std::string_view line = base::trimmed(base::take_until(text, '\n'));
    if (!base::take_prefix(line, "field:") && !base::take_prefix(line, "field special:")) continue;
    TracepointField& field = parsed.fields_.emplace_back(parse_tracepoint_field(line, long_size));
    all_common = all_common && field.name.starts_with("common_");
    field.is_common = all_common;
  }
  return parsed;
}

const TracepointField* TracepointFormat::find(std::string_view name) const {
  const auto field = std::find_if(fields_.begin(), fields_.end(), [&](const auto& f) { return f.name == name; });
  return field != fields_.end() ? &*field : nullptr;
}

}  // namespace perfmill
