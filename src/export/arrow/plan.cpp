#include "export/arrow/plan.hpp"

#include <algorithm>

namespace perfmill::arrow {
namespace {

const TracepointFormat& format_of(const Event& event) {
  if (const TracepointFormat* const format = event.tracepoint()) return *format;
  const std::string name(event.name());
  throw Error(ErrorCode::unsupported, event.attr().tracepoint_id()
                                          ? "the recording has no format for the tracepoint '" + name + "'"
                                          : "the event '" + name + "' is not a tracepoint");
}

stream::Selector events_named(const std::string& name, std::span<const Event> events) {
  return {Selection{.events = {name}}, events};
}

/// The selector has refused a name that no event has.
const TracepointFormat& first_format(stream::Selector& named, std::span<const Event> events) {
  return format_of(*std::ranges::find_if(events, [&](const Event& event) { return named.has_event(event); }));
}

[[noreturn]] void refuse_column(const std::string& name, const TableOptions& options, const Definitions& all) {
  std::string known;
  for (const Definition& column : all) known.append(known.empty() ? "" : ", ").append(column.field.name);
  const std::string table = options.table == Table::tracepoint ? options.event : to_string(options.table);
  throw Error(ErrorCode::invalid_argument, "the table " + table + " has no column '" + name + "'; it has " + known);
}

void make_names_plain(Field& field) {
  if (field.kind == Field::Kind::name) field.kind = Field::Kind::text;
  for (Field& child : field.children) make_names_plain(child);
}

}  // namespace

Definitions columns_of(const TableOptions& options, std::span<const Event> events) {
  if (options.table != Table::tracepoint && !options.event.empty()) {
    throw Error(ErrorCode::invalid_argument, "only the table of a tracepoint takes an event's name");
  }
  if (options.table != Table::spans && !options.span_kinds.empty()) {
    throw Error(ErrorCode::invalid_argument, "only the table of spans takes kinds of span");
  }
  switch (options.table) {
    case Table::samples:
      return sample_columns();
    case Table::tracepoint: {
      stream::Selector named = events_named(options.event, events);
      return tracepoint_columns(first_format(named, events));
    }
    case Table::losses:
      return loss_columns();
    case Table::mappings:
      return mapping_columns();
    case Table::threads:
      return thread_columns();
    case Table::switches:
      return switch_columns();
    case Table::spans:
      return span_columns();
  }
  throw Error(ErrorCode::invalid_argument, "there is no table " + to_string(options.table));
}

Plan::Plan(const TableOptions& options, std::span<const Event> events) {
  const Definitions all = columns_of(options, events);
  if (options.columns.empty()) std::ranges::copy_if(all, std::back_inserter(columns), &Definition::is_default);
  for (const std::string& name : options.columns) {
    const auto found = std::ranges::find_if(all, [&](const Definition& column) { return column.field.name == name; });
    if (found == all.end()) refuse_column(name, options, all);
    if (std::ranges::count(options.columns, name) > 1) {
      throw Error(ErrorCode::invalid_argument, "the column '" + name + "' is asked for twice");
    }
    columns.push_back(*found);
  }
  for (const Definition& column : columns) {
    row.children.push_back(column.field);
    needs = Flags<Need>(needs.bits() | column.needs.bits());
  }
  exported = row;
  if (options.plain_names) make_names_plain(exported);
}

RowFilter::RowFilter(const TableOptions& options, std::span<const Event> events) : table_(options.table) {
  if (table_ == Table::tracepoint) {
    format_text_ = first_format(tracepoint_events_.emplace(events_named(options.event, events)), events).text();
  } else if (table_ != Table::samples && table_ != Table::spans && !options.selection.is_everything()) {
    throw Error(ErrorCode::invalid_argument, "a selection is of samples, not of " + to_string(table_));
  }
}

bool RowFilter::keeps(const Record& record) {
  switch (table_) {
    case Table::tracepoint:
      return is_of_tracepoint(*record.event());
    case Table::mappings:
      return record.is<Mmap>();
    case Table::threads:
      return record.is<Comm>() || record.is<Fork>() || record.is<Exit>();
    case Table::switches:
      return record.is<Switch>();
    default:
      return false;
  }
}

bool RowFilter::is_of_tracepoint(const Event& event) {
  if (!tracepoint_events_ || !tracepoint_events_->has_event(event)) return false;
  const TracepointFormat& format = format_of(event);
  if (std::exchange(checked_format_, &format) != &format && format.text() != format_text_) {
    throw Error(ErrorCode::unsupported, "the events named '" + std::string(event.name()) + "' differ in their fields");
  }
  return true;
}

}  // namespace perfmill::arrow
