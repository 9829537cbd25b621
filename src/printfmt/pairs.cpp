#include "printfmt/pairs.hpp"

#include "printfmt/memory_text.hpp"
#include "printfmt/numbers.hpp"

namespace perfmill::printfmt {

void print_value(const TracepointValue& value, std::size_t limit, std::string& out) {
  const TracepointField& field = value.field();
  if (field.kind == TracepointField::Kind::array) {
    print_hex(value.bytes(), ", ", out += "ARRAY[");
    out += ']';
  } else if (field.kind != TracepointField::Kind::integer) {
    for (std::size_t index = 0; index < value.size() && out.size() < limit; ++index) {
      out.append(index > 0 ? "," : "").append(value.as_string(index));
    }
  } else if (field.is_address) {
    append_0x(out, value.as_unsigned());
  } else if (field.is_signed) {
    append_signed(out, value.as_unsigned());
  } else {
    append_number(out, value.as_unsigned());
  }
}

void print_pairs(const TracepointFormat& format, Bytes payload, bool swapped, std::string& out) {
  const std::size_t limit = out.size() + kMaxText;
  out += "[FAILED TO PARSE]";
  for (const TracepointField& field : format.fields()) {
    if (field.is_common) continue;
    out.append(" ").append(field.name) += '=';
    if (const auto value = TracepointValue::read({}, field, payload, swapped)) {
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
