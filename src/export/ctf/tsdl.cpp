#include "export/ctf/tsdl.hpp"

#include <algorithm>
#include <array>

#include "export/ctf/encoding.hpp"

namespace perfmill::ctf {
namespace {

constexpr auto kKeywords = std::to_array<std::string_view>(
    {"align",     "callsite", "char",    "clock",    "const",  "double",         "enum",
     "env",       "event",    "float",   "int",      "long",   "floating_point", "integer",
     "short",     "signed",   "stream",  "string",   "struct", "trace",          "void",
     "typealias", "typedef",  "variant", "unsigned", "_Bool",  "_Complex",       "_Imaginary"});

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool fits_identifier(char letter) {
  return is_digit(letter) || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || letter == '_';
}

std::string legal_name(std::string_view name) {
  std::string legal(name);
  std::ranges::replace_if(
      legal, [](char letter) { return !fits_identifier(letter); }, '_');
  if (legal.empty() || legal == "_") return "perf_unnamed";
  const bool is_keyword = std::ranges::find(kKeywords, legal) != kKeywords.end();
  return is_keyword || is_digit(legal.front()) ? "_" + legal : legal;
}

/// Readers drop one leading underscore.
std::string shown_name(const std::string& identifier) { return identifier.substr(identifier.starts_with('_') ? 1 : 0); }

}  // namespace

std::string integer_type(std::size_t bytes, Notation notation) {
  return "integer { size = " + std::to_string(8 * bytes) + "; align = 8; " +
         (notation == Notation::signed_decimal ? "signed = true; " : "") +
         (notation == Notation::hex ? "base = 16; " : "") + "}";
}

std::string bits_type(unsigned bits) {
  return "integer { size = " + std::to_string(bits) + "; align = 1; byte_order = le; }";
}

std::string string_literal(std::string_view text) {
  EventBuffer buffer(false);
  Encoder out = buffer.room(Encoder::kTextGrowth * text.size() + 1);
  out.text(text);
  buffer.keep(out);

  std::string literal = "\"";
  for (const char letter : detail::up_to_nul(buffer.slice(0, buffer.size()))) {
    if (letter == '"' || letter == '\\') literal += '\\';
    literal += letter;
  }
  return literal + '"';
}

void FieldList::add(std::string_view type, std::string_view name) { declare(type, identifier(name)); }

void FieldList::add_array(std::string_view type, std::string_view name, std::size_t length) {
  declare(type, identifier(name) + "[" + std::to_string(length) + "]");
}

void FieldList::add_sequence(std::string_view type, std::string_view name, std::string_view length_name) {
  const std::string usual = (name.starts_with("perf_") ? "" : "perf_") + std::string(name) + "_size";
  add_counted(type, name, add_count(integer_type(4), length_name.empty() ? usual : length_name));
}

std::string FieldList::add_count(std::string_view type, std::string_view name) {
  std::string count = identifier(name);
  declare(type, count);
  return count;
}

void FieldList::add_counted(std::string_view type, std::string_view name, const std::string& count) {
  declare(type, identifier(name) + "[" + count + "]");
}

std::string FieldList::struct_type() const {
  std::string members = text_;
  std::erase(members, '\t');
  std::ranges::replace(members, '\n', ' ');
  return "struct { " + members + "}";
}

std::string FieldList::identifier(std::string_view name) {
  std::string legal = legal_name(name);
  const auto [first, is_new] = duplicates_.try_emplace(shown_name(legal));
  if (is_new) return legal;
  while (true) {
    std::string numbered = legal + "_dupl_" + std::to_string(++first->second);
    if (duplicates_.try_emplace(shown_name(numbered)).second) return numbered;
  }
}

void FieldList::declare(std::string_view type, std::string_view declarator) {
  text_.append("\t\t").append(type).append(" ").append(declarator).append(";\n");
}

}  // namespace perfmill::ctf
