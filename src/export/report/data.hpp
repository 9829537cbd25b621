#pragma once

#include <span>
#include <string>

#include "export/fields/field_writers.hpp"
#include "export/fields/json_sink.hpp"
#include "export/report/csv_sink.hpp"
#include "perfmill/report.hpp"

// The forms of a report that are for programs. A row has the same flat fields in both.
namespace perfmill::exporting::report {

using Keys = std::span<const ReportKey>;

/// Not a number if the whole is 0, which the sinks write as unknown.
double share(std::uint64_t part, std::uint64_t whole);

template <class Row>
std::span<const Row> first_rows(std::span<const Row> rows, std::size_t limit) {
  return limit != 0 && limit < rows.size() ? rows.first(limit) : rows;
}

void describe_label(FieldSink& sink, Keys keys, const ReportLabel& label, const std::string& prefix = "");
/// As `NAME_share`, `NAME_period` and `NAME_samples`.
void describe_cost(FieldSink& sink, const std::string& name, const std::optional<Cost>& cost, std::uint64_t whole);
void describe_event(FieldSink& sink, const Profile::Event& event);

/// Hands `out` over once it is worth a write.
void drain(std::string& out, const Output& output);

/// `Fields(report, section)` has describe_section(sink) and describe_row(sink, row).
template <class Fields, class Whole>
void write_csv(const Whole& report, std::size_t limit, const Output& output) {
  std::string out;
  const auto add_line = [&](CsvSink::Part part, const Fields& fields, const std::string& event, const auto& row) {
    CsvSink sink(out, part);
    sink.begin_object("");
    sink.text("event", event);
    fields.describe_row(sink, row);
    sink.end_object();
    drain(out, output);
  };
  typename Whole::Section blank;
  blank.rows.emplace_back();
  add_line(CsvSink::Part::names, Fields(report, blank), "", blank.rows.front());
  for (const auto& section : report.sections) {
    const Fields fields(report, section);
    for (const auto& row : first_rows(std::span(section.rows), limit)) {
      add_line(CsvSink::Part::values, fields, section.event.name, row);
    }
  }
  output(out);
}

/// `describe_rest(sink)` adds what follows the events.
template <class Fields, class Whole, class DescribeRest>
void write_json(const Whole& report, std::size_t limit, const Output& output, DescribeRest describe_rest) {
  std::string out;
  JsonSink sink(out, JsonSink::Style::indented);
  sink.begin_object("");
  put_objects(sink, "events", report.sections, [&](const auto& section) {
    const Fields fields(report, section);
    const auto rows = first_rows(std::span(section.rows), limit);
    fields.describe_section(sink);
    sink.number("rows_left_out", section.rows.size() - rows.size());
    put_objects(sink, "rows", rows, [&](const auto& row) {
      fields.describe_row(sink, row);
      drain(out, output);
    });
  });
  describe_rest(sink);
  sink.end_object();
  output(out);
}

/// In any form. For the readable one, a `View` is a `Fields` that also has append_text(limit, out).
template <class View, class Whole, class DescribeRest = void (*)(FieldSink&)>
void write_as(
    const Whole& report, const ReportStyle& style, const Output& output,
    DescribeRest describe_rest = [](FieldSink&) {}) {
  if (style.format == ReportFormat::csv) return write_csv<View>(report, style.limit, output);
  if (style.format == ReportFormat::json) return write_json<View>(report, style.limit, output, describe_rest);
  std::string out = report.sections.empty() ? "No samples.\n" : "";
  for (const auto& section : report.sections) {
    if (!out.empty()) out += '\n';
    View(report, section).append_text(style.limit, out);
  }
  output(out);
}

}  // namespace perfmill::exporting::report
