#include "export/report/csv_sink.hpp"

#include <cmath>
#include <utility>

#include "base/escape.hpp"
#include "perfmill/output.hpp"

namespace perfmill::exporting {
namespace {

/// For a formula, a number or a date. One that starts with an apostrophe gets another, so that a reader can undo it.
bool would_be_mistaken(std::string_view text) {
  const std::size_t start = text.find_first_not_of(' ');
  if (start == std::string_view::npos) return false;
  if (std::string_view("=+-@'").find(text[start]) != std::string_view::npos) return true;
  return text.find_first_not_of("0123456789.,:/%+-eE ") == std::string_view::npos &&
         text.find_first_of("0123456789") != std::string_view::npos;
}

}  // namespace

bool CsvSink::begin_cell(std::string_view name) {
  if (!std::exchange(is_first_, false)) out_ += ',';
  if (part_ == Part::names) out_ += name;
  return part_ == Part::values;
}

void CsvSink::number(std::string_view name, std::uint64_t value) {
  if (begin_cell(name)) base::append_decimal(out_, value);
}

void CsvSink::signed_number(std::string_view name, std::int64_t value) {
  if (begin_cell(name)) base::append_decimal(out_, value);
}

void CsvSink::hex(std::string_view name, std::uint64_t value) {
  if (begin_cell(name)) base::append_hex(out_, value);
}

void CsvSink::real(std::string_view name, double value) {
  if (begin_cell(name) && std::isfinite(value)) base::append_decimal(out_, value);
}

void CsvSink::boolean(std::string_view name, bool value) {
  if (begin_cell(name)) out_ += value ? "true" : "false";
}

void CsvSink::text(std::string_view name, std::string_view value) {
  if (!begin_cell(name)) return;
  out_ += would_be_mistaken(value) ? "\"'" : "\"";
  for (const char character : printable(value)) out_.append(character == '"' ? 2 : 1, character);
  out_ += '"';
}

void CsvSink::bytes(std::string_view name, Bytes value) { text(name, base::to_hex(value)); }

}  // namespace perfmill::exporting
