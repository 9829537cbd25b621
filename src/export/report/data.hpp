#pragma once

#include <span>
#include <string>
#include <vector>

#include "export/fields/field_writers.hpp"
#include "export/fields/json_sink.hpp"
#include "export/report/csv_sink.hpp"
#include "export/report/labels.hpp"

// The forms of a report that are for programs. A row has the same flat fields in both.
namespace perfmill::exporting::report {

/// Not a number if the whole is 0, which the sinks write as unknown.
double share(std::uint64_t part, std::uint64_t whole);

/// The rows that the style's limits leave. `share_of(row)` is what ReportStyle::least_share goes by.
template <class Row>
std::vector<const Row*> shown_rows(std::span<const Row> rows, const ReportStyle& style, const auto& share_of) {
  std::vector<const Row*> shown;
  for (const Row& row : rows) {
    if (style.limit != 0 && shown.size() == style.limit) break;
    if (!(share_of(row) < style.least_share)) shown.push_back(&row);
  }
  return shown;
}

/// As `NAME_share`, `NAME_period` and `NAME_samples`.
void describe_cost(FieldSink& sink, const std::string& name, const std::optional<Cost>& cost, std::uint64_t whole);
void describe_event(FieldSink& sink, const Profile::Event& event);

/// A line of the readable form that is no row.
std::string remark(const std::string& text, const ReportStyle& style);

/// Hands `out` over once it is worth a write.
void drain(std::string& out, const Output& output);

/// `Fields(report, section, labels)` has shown(), describe_section(sink) and describe_row(sink, row).
template <class Fields, class Whole>
void write_csv(const Whole& report, const Labels& labels, const Output& output) {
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
  add_line(CsvSink::Part::names, Fields(report, blank, labels), "", blank.rows.front());
  for (const auto& section : report.sections) {
    const Fields fields(report, section, labels);
    for (const auto* const row : fields.shown()) add_line(CsvSink::Part::values, fields, section.event.name, *row);
  }
  output(out);
}

/// `describe_rest(sink)` adds what follows the events.
template <class Fields, class Whole, class DescribeRest>
void write_json(const Whole& report, const Labels& labels, const Output& output, DescribeRest describe_rest) {
  std::string out;
  JsonSink sink(out, JsonSink::Style::indented);
  sink.begin_object("");
  put_objects(sink, "events", report.sections, [&](const auto& section) {
    const Fields fields(report, section, labels);
    const auto rows = fields.shown();
    fields.describe_section(sink);
    sink.number("rows_left_out", section.rows.size() - rows.size());
    put_objects(sink, "rows", rows, [&](const auto* row) {
      fields.describe_row(sink, *row);
      drain(out, output);
    });
  });
  describe_rest(sink);
  sink.end_object();
  output(out);
}

/// In any form. For the readable one, a `View` is a `Fields` that also has append_text(out).
template <class View, class Whole, class DescribeRest = void (*)(FieldSink&)>
void write_as(
    const Whole& report, const ReportStyle& style, const Output& output,
    DescribeRest describe_rest = [](FieldSink&) {}) {
  const Labels labels(report, style);
  if (style.format == ReportFormat::csv) return write_csv<View>(report, labels, output);
  if (style.format == ReportFormat::json) return write_json<View>(report, labels, output, describe_rest);
  std::string out = report.sections.empty() ? remark("No samples.", style) : "";
  for (const auto& section : report.sections) {
    if (!out.empty()) out += '\n';
    View(report, section, labels).append_text(out);
  }
  output(out);
}

}  // namespace perfmill::exporting::report
