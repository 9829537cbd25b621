#include "export/report/labels.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/path.hpp"
#include "export/fields/field_writers.hpp"

namespace perfmill::exporting::report {
namespace {

std::string known(std::string_view text) { return std::string(text.empty() ? "[unknown]" : text); }

template <class Number>
std::string known_number(const std::optional<Number>& number) {
  return known(number ? std::to_string(*number) : "");
}

std::string known_address(const std::optional<std::uint64_t>& address) {
  return known(address ? fmt::format("{:#x}", *address) : "");
}

/// A tracepoint's field must not take the place of one of the row's own.
std::string field_name_of(const std::string& sample_key) {
  if (sample_key == "file") return "recording";  // `file` is the source file.
  const bool is_taken = sample_key == "event" || sample_key == "line" || sample_key == "tree" ||
                        sample_key.starts_with("self_") || sample_key.starts_with("total_");
  return is_taken ? "field_" + sample_key : sample_key;
}

}  // namespace

bool Labels::have_same_time(const ReportLabel& left, const ReportLabel& right) const {
  const auto time = static_cast<std::size_t>(std::ranges::find(sample_keys_, "time") - sample_keys_.begin());
  return time >= std::min(left.values.size(), right.values.size()) || left.values[time] == right.values[time];
}

void Labels::describe(FieldSink& sink, const ReportLabel& label, const std::string& prefix) const {
  const auto put_address = [&sink](const std::string& name, std::optional<std::uint64_t> address) {
    address ? sink.hex(name, *address) : sink.unknown(name);
  };
  for (const ReportKey key : keys_) {
    const std::string name = prefix + std::string(name_of(key));
    switch (key) {
      case ReportKey::comm:
        text_or_unknown(sink, name, label.comm);
        break;
      case ReportKey::pid:
        put_or_unknown(sink, name, label.pid);
        break;
      case ReportKey::tid:
        put_or_unknown(sink, name, label.tid);
        break;
      case ReportKey::cpu:
        put_or_unknown(sink, name, label.cpu);
        break;
      case ReportKey::dso:
        text_or_unknown(sink, name, label.dso);
        break;
      case ReportKey::symbol:
        text_or_unknown(sink, name, label.symbol);
        break;
      case ReportKey::srcline:
        text_or_unknown(sink, prefix + "file", label.file);
        label.line != 0 ? sink.number(prefix + "line", label.line) : sink.unknown(prefix + "line");
        break;
      case ReportKey::address:
        put_address(name, label.address);
        break;
      case ReportKey::srcfile:
        text_or_unknown(sink, name, label.file);
        break;
      case ReportKey::vaddr:
        put_address(name, label.vaddr);
        break;
      case ReportKey::values:
        describe_values(sink, label);
        break;
    }
  }
}

void Labels::describe_values(FieldSink& sink, const ReportLabel& label) const {
  for (std::size_t index = 0; index < sample_keys_.size(); ++index) {
    const std::string name = field_name_of(sample_keys_[index]);
    const auto put_value = [&]<class Value>(const Value& value) {
      if constexpr (std::same_as<Value, std::monostate>) {
        sink.unknown(name);
      } else {
        put(sink, name, value);
      }
    };
    std::visit(put_value, index < label.values.size() ? label.values[index] : KeyValue());
  }
}

void Labels::add_columns(std::vector<TextTable::Column>& columns) const {
  constexpr std::array kHeadings{"Thread",   "PID",  "TID",     "CPU",  "Binary",
                                 "Function", "Line", "Address", "File", "Vaddr"};
  for (const ReportKey key : keys_) {
    if (key == ReportKey::values) {
      for (const std::string& name : sample_keys_) columns.push_back({printable(name)});
    } else {
      const bool is_numeric = key == ReportKey::pid || key == ReportKey::tid || key == ReportKey::cpu;
      columns.push_back({kHeadings.at(static_cast<std::size_t>(key)), is_numeric});
    }
  }
}

void Labels::add_cells(const ReportLabel& label, std::vector<std::string>& cells) const {
  for (const ReportKey key : keys_) {
    if (key == ReportKey::values) {
      for (std::size_t index = 0; index < sample_keys_.size(); ++index) cells.push_back(value_cell(index, label));
    } else {
      cells.push_back(cell(key, label));
    }
  }
}

/// Empty without a value, so that an event has no column for the fields of others.
std::string Labels::value_cell(std::size_t index, const ReportLabel& label) const {
  if (index >= label.values.size()) return {};
  const KeyValue& value = label.values[index];
  if (const auto* const text = std::get_if<std::string>(&value)) return *text;
  if (const auto* const number = std::get_if<std::int64_t>(&value)) return std::to_string(*number);
  const auto* const number = std::get_if<std::uint64_t>(&value);
  if (number == nullptr) return {};
  if (sample_keys_[index] != "time") return std::to_string(*number);
  std::string seconds = fmt::format("{}.{:09}", *number / 1'000'000'000, *number % 1'000'000'000);
  if (seconds.ends_with("000")) seconds.erase(seconds.size() - 3);
  return seconds;
}

std::string Labels::cell(ReportKey key, const ReportLabel& label) const {
  const auto source_file = [&] { return known(style_.full_paths ? label.file : base::file_name(label.file)); };
  switch (key) {
    case ReportKey::comm:
      return known(label.comm);
    case ReportKey::pid:
      return known_number(label.pid);
    case ReportKey::tid:
      return known_number(label.tid);
    case ReportKey::cpu:
      return known_number(label.cpu);
    case ReportKey::dso:
      return known(base::file_name(label.dso));
    case ReportKey::symbol:
      return known(names_(label.symbol));
    case ReportKey::srcline:
      return source_file() + (label.line != 0 ? fmt::format(":{}", label.line) : "");
    case ReportKey::address:
      return known_address(label.address);
    case ReportKey::srcfile:
      return source_file();
    case ReportKey::vaddr:
      return known_address(label.vaddr);
    case ReportKey::values:
      break;
  }
  std::string values;
  for (std::size_t index = 0; index < sample_keys_.size(); ++index) {
    values += (index == 0 ? "" : " ") + sample_keys_[index] + '=' + value_cell(index, label);
  }
  return values;
}

std::string Labels::function(const ReportLabel& label) const {
  const bool names_binary = label.symbol.empty() && !label.dso.empty();
  return cell(ReportKey::symbol, label) + (names_binary ? " in " + cell(ReportKey::dso, label) : "");
}

}  // namespace perfmill::exporting::report
