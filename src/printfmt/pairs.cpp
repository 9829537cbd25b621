#include "printfmt/pairs.hpp"

#include "printfmt/numbers.hpp"

namespace perfmill::printfmt {
namespace {

using Kind = TracepointField::Kind;

void print_element(const TracepointValue& value, std::size_t index, std::string& out) {
  const TracepointField& field = value.field();
  if (field.kind == Kind::string || field.kind == Kind::strings) {
    out += value.as_string(index);
  } else if (field.is_address) {
    append_0x(out, value.as_unsigned(index));
  } else if (field.is_signed) {
    append_signed(out, value.as_unsigned(index));
  } else {
    append_number(out, value.as_unsigned(index));
  }
}

void print_value(const TracepointValue& value, std::size_t limit, std::string& out) {
  const Kind kind = value.field().kind;
  if (kind == Kind::integer || kind == Kind::string) return print_element(value, 0, out);
  out += '{';
  for (std::size_t index = 0; index < value.size() && out.size() < limit; ++index) {
    if (index > 0) out += ',';
    print_element(value, index, out);
  }
  out += '}';
}

}  // namespace

void print_pairs(const TracepointFormat& format, Bytes payload, bool swapped, std::string& out) {
  const std::size_t start = out.size();
  const std::size_t limit = start + kMaxText;
  for (const TracepointField& field : format.fields()) {
    if (field.is_common) continue;
    if (out.size() > start) out += ' ';
    out.append(field.name) += '=';
    if (const auto value = TracepointValue::read(field, payload, swapped)) {
      print_value(*value, limit, out);
    } else {
      out += '?';
    }
    if (out.size() >= limit) {
      out += " [cut short]";
      return;
    }
  }
}

}  // namespace perfmill::printfmt
