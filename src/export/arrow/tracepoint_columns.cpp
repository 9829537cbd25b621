#include <algorithm>
#include <set>

#include "base/escape.hpp"
#include "export/arrow/definition.hpp"

namespace perfmill::arrow {
namespace {

using Add = void (*)(const TracepointValue&, Column&);

/// Signed integers have the same bits, so the width is all that matters.
template <class T>
void add_integer(const TracepointValue& value, Column& column) {
  column.add(static_cast<T>(value.as_unsigned()));
}

template <class T>
void add_array(const TracepointValue& value, Column& list) {
  const std::size_t size = value.size();
  auto* const out = list.child().extend<T>(size);
  for (std::size_t index = 0; index < size; ++index) out[index] = static_cast<T>(value.as_unsigned(index));
  list.end_list();
}

void add_string(const TracepointValue& value, Column& column) { column.add_text(value.as_string()); }

void add_strings(const TracepointValue& value, Column& list) {
  for (std::size_t index = 0; index < value.size(); ++index) list.child().add_text(value.as_string(index));
  list.end_list();
}

Add adder_of(const TracepointField& field) {
  using std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;
  constexpr std::array<Add, 4> kIntegers{add_integer<uint8_t>, add_integer<uint16_t>, add_integer<uint32_t>,
                                         add_integer<uint64_t>};
  constexpr std::array<Add, 4> kArrays{add_array<uint8_t>, add_array<uint16_t>, add_array<uint32_t>,
                                       add_array<uint64_t>};
  if (field.kind == TracepointField::Kind::string) return add_string;
  if (field.kind == TracepointField::Kind::strings) return add_strings;
  return (field.kind == TracepointField::Kind::array ? kArrays : kIntegers).at(std::countr_zero(field.element_size));
}

Definition field_column(std::string name, const TracepointField& field) {
  const bool is_text = field.kind == TracepointField::Kind::string || field.kind == TracepointField::Kind::strings;
  const bool is_list = field.kind == TracepointField::Kind::array || field.kind == TracepointField::Kind::strings;
  const Field element = is_text ? Field{std::move(name), Field::Kind::text}
                                : Field{std::move(name), Field::Kind::integer, field.element_size, field.is_signed};
  const auto fill = [field, add = adder_of(field)](const Rows& rows, Column& column) {
    for (const Row& row : rows.rows) {
      const std::optional<TracepointValue> value = row.sample().field(field);
      value ? add(*value, column) : column.add_null();
    }
  };
  return {.field = is_list ? element.listed() : element, .fill = fill, .is_default = !field.is_common};
}

}  // namespace

Definitions tracepoint_columns(const TracepointFormat& format) {
  constexpr std::array<std::string_view, 5> kContext{"time", "pid", "tid", "cpu", "comm"};
  Definitions columns;
  Definitions others;
  std::set<std::string> taken;
  for (Definition& column : sample_columns()) {
    column.is_default = std::ranges::find(kContext, column.field.name) != kContext.end();
    if (!column.is_default) column.field.name.insert(0, "sample_");
    taken.insert(column.field.name);
    (column.is_default ? columns : others).push_back(std::move(column));
  }
  for (const TracepointField& field : format.fields()) {
    std::string name;
    base::append_utf8(name, field.name);
    if (taken.contains(name)) name.insert(0, "field_");
    // Only a malformed format repeats a name.
    while (!taken.insert(name).second) name += "_" + std::to_string(columns.size());
    columns.push_back(field_column(std::move(name), field));
  }
  std::ranges::move(others, std::back_inserter(columns));
  return columns;
}

}  // namespace perfmill::arrow
