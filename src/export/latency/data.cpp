#include <fmt/format.h>

#include "export/latency/forms.hpp"
#include "export/report/data.hpp"

namespace perfmill {
namespace exporting::latency {
namespace {

void describe_ids(FieldSink& sink, const LatencyThread& thread) {
  put_or_unknown(sink, "pid", thread.pid != -1 ? std::optional(thread.pid) : std::nullopt);
  put_or_unknown(sink, "tid", thread.tid != -1 ? std::optional(thread.tid) : std::nullopt);
  text_or_unknown(sink, "comm", thread.comm);
  text_or_unknown(sink, "host", thread.host);
}

void describe_what(FieldSink& sink, const auto& item) {
  sink.text("kind", name_of(item.kind));
  text_or_unknown(sink, "name", item.name);
  text_or_unknown(sink, "detail", item.detail);
  item.address ? sink.hex("address", *item.address) : sink.unknown("address");
  sink.boolean("idle", item.is_idle);
  describe_ids(sink, item.thread);
}

void describe_numbers(FieldSink& sink, const LatencyRow& row) {
  describe_what(sink, row);
  sink.number("count", row.count);
  sink.number("total_ns", row.total_ns);
  sink.number("summed_ns", row.summed_ns);
  for (const auto& [name, value] :
       {std::pair("p50_ns", row.p50_ns), std::pair("p99_ns", row.p99_ns), std::pair("max_ns", row.max_ns)}) {
    row.count != 0 ? sink.number(name, value) : sink.unknown(name);
  }
}

void describe_row(FieldSink& sink, const LatencyRow& row, bool histograms) {
  describe_numbers(sink, row);
  put_list(sink, "stack", row.thread.stack);
  sink.begin_object("errors");
  for (const auto& [name, count] : row.errors) sink.number(name, count);
  sink.end_object();
  if (!histograms) return;
  put_objects(sink, "histogram", row.histogram, [&sink](const auto& bucket) {
    sink.number("from_ns", bucket.first);
    sink.number("count", bucket.second);
  });
}

void describe_span(FieldSink& sink, const LongSpan& span) {
  describe_what(sink, span);
  text_or_unknown(sink, "recording", span.file);
  sink.number("begin_ns", span.begin_ns);
  sink.number("duration_ns", span.duration_ns);
  text_or_unknown(sink, "state", span.state);
  text_or_unknown(sink, "error", span.error);
  put_list(sink, "stack", span.thread.stack);
  if (!span.waker) return sink.unknown("waker");
  sink.begin_object("waker");
  describe_ids(sink, *span.waker);
  put_list(sink, "stack", span.waker->stack);
  sink.end_object();
}

std::span<const LatencyRow> first_of(std::span<const LatencyRow> rows, std::size_t limit) {
  return limit != 0 && limit < rows.size() ? rows.first(limit) : rows;
}

void write_latency_json(const LatencyReport& report, std::size_t limit, bool histograms, const Output& output) {
  std::string out;
  JsonSink sink(out, JsonSink::Style::indented);
  const auto put_rows = [&](const std::string& name, std::span<const LatencyRow> rows) {
    put_objects(sink, name, first_of(rows, limit), [&](const LatencyRow& row) {
      describe_row(sink, row, histograms);
      exporting::report::drain(out, output);
    });
    sink.number(name + "_left_out", rows.size() - first_of(rows, limit).size());
  };
  sink.begin_object("");
  put_rows("rows", report.rows);
  put_rows("addresses", report.addresses);
  put_objects(sink, "longest", report.longest, [&sink](const LongSpan& span) { describe_span(sink, span); });
  put_objects(sink, "unmeasured", report.unmeasured, [&sink](const auto& each) {
    sink.text("kind", name_of(each.first.first));
    sink.text("reason", name_of(each.first.second));
    sink.number("count", each.second);
  });
  sink.number("blocked_without_waker", report.blocked_without_waker);
  sink.end_object();
  output(out);
}

void write_latency_csv(std::span<const LatencyRow> rows, const Output& output) {
  std::string out;
  const auto add_line = [&](CsvSink::Part part, const LatencyRow& row) {
    std::vector<std::string> errors;
    for (const auto& [name, count] : row.errors) errors.push_back(fmt::format("{}={}", name, count));
    CsvSink sink(out, part);
    sink.begin_object("");
    describe_numbers(sink, row);
    text_or_unknown(sink, "errors", fmt::format("{}", fmt::join(errors, " ")));
    text_or_unknown(sink, "stack", fmt::format("{}", fmt::join(row.thread.stack, ";")));
    sink.end_object();
    exporting::report::drain(out, output);
  };
  add_line(CsvSink::Part::names, {});
  for (const LatencyRow& row : rows) add_line(CsvSink::Part::values, row);
  output(out);
}

}  // namespace
}  // namespace exporting::latency

void write_report(const LatencyReport& report, const ReportStyle& style, const Output& output, bool histograms) {
  namespace latency = exporting::latency;
  if (style.format == ReportFormat::json) return latency::write_latency_json(report, style.limit, histograms, output);
  if (style.format == ReportFormat::csv)
    return latency::write_latency_csv(latency::first_of(report.rows, style.limit), output);
  output(latency::readable_form(report, style, histograms));
}

}  // namespace perfmill
