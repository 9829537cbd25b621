#include "export/fields/json_sink.hpp"

#include <cmath>

#include "base/escape.hpp"

namespace perfmill::exporting {

void JsonSink::number(std::string_view name, std::uint64_t value) {
  begin_value(name);
  base::append_decimal(out_, value);
  end_value();
}

void JsonSink::signed_number(std::string_view name, std::int64_t value) {
  begin_value(name);
  base::append_decimal(out_, value);
  end_value();
}

void JsonSink::hex(std::string_view name, std::uint64_t value) {
  begin_value(name);
  out_ += '"';
  base::append_hex(out_, value);
  out_ += '"';
  end_value();
}

void JsonSink::real(std::string_view name, double value) {
  if (!std::isfinite(value)) return unknown(name);
  begin_value(name);
  base::append_decimal(out_, value);
  end_value();
}

void JsonSink::boolean(std::string_view name, bool value) {
  begin_value(name);
  out_ += value ? "true" : "false";
  end_value();
}

void JsonSink::text(std::string_view name, std::string_view value) {
  begin_value(name);
  base::append_json_string(out_, value);
  end_value();
}

void JsonSink::bytes(std::string_view name, Bytes value) {
  begin_value(name);
  out_ += '"';
  base::append_hex_digits(out_, value);
  out_ += '"';
  end_value();
}

void JsonSink::unknown(std::string_view name) {
  begin_value(name);
  out_ += "null";
  end_value();
}

void JsonSink::begin_object(std::string_view name) { open(name, '{', '}'); }
void JsonSink::end_object() { close(); }
void JsonSink::begin_list(std::string_view name) { open(name, '[', ']'); }
void JsonSink::end_list() { close(); }

void JsonSink::begin_value(std::string_view name) {
  if (closers_.empty()) return;
  if (!is_first_) out_ += ',';
  break_line();
  if (closers_.back() == ']') return;
  base::append_json_string(out_, name);
  out_ += ':';
  if (style_ == Style::indented) out_ += ' ';
}

void JsonSink::end_value() {
  is_first_ = false;
  if (closers_.empty()) out_ += '\n';
}

void JsonSink::open(std::string_view name, char opener, char closer) {
  begin_value(name);
  out_ += opener;
  closers_ += closer;
  is_first_ = true;
}

void JsonSink::close() {
  const char closer = closers_.back();
  closers_.pop_back();
  if (!is_first_) break_line();
  out_ += closer;
  end_value();
}

void JsonSink::break_line() {
  if (style_ == Style::compact) return;
  out_ += '\n';
  out_.append(2 * closers_.size(), ' ');
}

}  // namespace perfmill::exporting
