// A format file, a NUL, and a payload to read its fields from.

#include "perfmill/tracepoint.hpp"

#include <vector>

#include "support.hpp"

namespace perfmill::fuzz {
namespace {

void require_within(Bytes payload, Bytes part) {
  require(
      part.empty() || (part.data() >= payload.data() && part.data() + part.size() <= payload.data() + payload.size()),
      "a value lies in its payload");
}

void read_elements(const TracepointValue& value, Bytes payload) {
  using Kind = TracepointField::Kind;
  require_within(payload, value.bytes());
  const bool is_text = value.field().kind == Kind::string || value.field().kind == Kind::strings;
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (is_text) {
      require_within(payload, std::as_bytes(std::span(value.as_string(i))));
    } else {
      value.as_unsigned(i);
    }
  }
}

}  // namespace

void test_one(Bytes input) {
  Choices choices(input);
  const std::string_view text = detail::up_to_nul(input);
  const TracepointFormat format = TracepointFormat::parse("system", text, choices.flag() ? 8 : 4);

  // A copy, so that ASan guards both ends.
  const Bytes rest = input.subspan(std::min(input.size(), text.size() + 1));
  const std::vector<std::byte> payload(rest.begin(), rest.end());
  const bool swapped = choices.flag();
  for (const TracepointField& field : format.fields()) {
    require(format.find(field.name) != nullptr, "a field is found by its name");
    if (const auto value = TracepointValue::read({}, field, payload, swapped)) read_elements(*value, payload);
  }
}

}  // namespace perfmill::fuzz
