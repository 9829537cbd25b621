#include "perfmill/statistics.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "export/fields/field_writers.hpp"
#include "export/fields/json_sink.hpp"
#include "export/text/text_table.hpp"

namespace perfmill {
namespace {

using exporting::FieldSink;
using exporting::TextTable;

void describe(FieldSink& sink, const EventStatistics& event, bool is_of_selection) {
  sink.text("name", event.name);
  sink.number("samples", event.samples);
  if (is_of_selection) sink.number("unselected", event.unselected);
  put_or_unknown(sink, "lost", event.lost);
  put_or_unknown(sink, "drop_rate", event.drop_rate());
  sink.boolean("lost_includes_side_band", event.lost_includes_side_band);
  sink.number("filtered", event.filtered);
  sink.number("throttles", event.throttles);
  sink.number("throttled_ns", event.throttled_ns);
}

void describe(FieldSink& sink, const CpuLoss& cpu) {
  put_or_unknown(sink, "cpu", cpu.cpu);
  sink.number("lost", cpu.lost);
  sink.number("at_end", cpu.at_end);
  put_objects(sink, "spans", cpu.spans, [&](const LossSpan& span) {
    put_or_unknown(sink, "begin", span.begin);
    put_or_unknown(sink, "end", span.end);
    sink.number("count", span.count);
  });
}

void describe(FieldSink& sink, const Loss& loss) {
  sink.begin_object("lost");
  sink.number("total", loss.total);
  sink.number("in_buffers", loss.in_buffers);
  sink.number("in_hardware", loss.in_hardware);
  sink.number("unattributed", loss.unattributed);
  sink.number("filtered", loss.filtered);
  sink.boolean("exact", loss.is_exact);
  if (!loss.is_exact) sink.text("doubt", loss.doubt);
  put_objects(sink, "cpus", loss.cpus, [&](const CpuLoss& cpu) { describe(sink, cpu); });
  sink.begin_object("aux");
  sink.number("records", loss.aux.records);
  sink.number("truncated", loss.aux.truncated);
  sink.number("partial", loss.aux.partial);
  sink.number("collisions", loss.aux.collisions);
  sink.end_object();
  sink.end_object();
}

std::string as_json(const Statistics& statistics) {
  std::string out;
  exporting::JsonSink sink(out, exporting::JsonSink::Style::indented);
  sink.begin_object("");
  sink.boolean("complete", statistics.is_complete);
  sink.begin_object("records");
  for (const auto& [type, count] : statistics.records) sink.number(to_string(type), count);
  sink.end_object();
  put_objects(sink, "events", statistics.events,
              [&](const EventStatistics& event) { describe(sink, event, statistics.is_of_selection); });
  sink.number("unattributed_samples", statistics.unattributed_samples);
  describe(sink, statistics.loss);
  sink.end_object();
  return out;
}

std::string unless_zero(std::uint64_t count) { return count != 0 ? std::to_string(count) : ""; }

std::string seconds(const std::optional<std::uint64_t>& time) {
  return time ? fmt::format("{}.{:06}", *time / 1'000'000'000, *time % 1'000'000'000 / 1000) : "";
}

void append_records(const Statistics& statistics, std::string& out) {
  TextTable table({{"Record"}, {"Count", true}});
  std::uint64_t total = 0;
  for (const auto& [type, count] : statistics.records) {
    table.add_row({to_string(type), std::to_string(count)});
    total += count;
  }
  table.add_row({"all", std::to_string(total)});
  table.append_to(out);
}

void append_events(const Statistics& statistics, std::string& out) {
  const bool is_part = statistics.is_of_selection;
  TextTable table({{"Event"},
                   {is_part ? "Selected" : "Samples", true},
                   {"Of all", true},
                   {"Lost", true},
                   {"Drop rate", true},
                   {"Filtered", true},
                   {"Throttled"},
                   {""}});
  for (const EventStatistics& event : statistics.events) {
    const std::optional<double> rate = event.drop_rate();
    const double throttled_ms = static_cast<double>(event.throttled_ns) / 1e6;
    table.add_row({event.name, std::to_string(event.samples),
                   is_part ? std::to_string(event.samples + event.unselected) : "",
                   event.lost ? std::to_string(*event.lost) : "unknown",
                   rate ? fmt::format("{:.2f}%", 100 * *rate) : "", unless_zero(event.filtered),
                   event.throttles != 0 ? fmt::format("{:.3f} ms in {} stops", throttled_ms, event.throttles) : "",
                   event.lost_includes_side_band ? "(with any lost MMAP, COMM, FORK and EXIT)" : ""});
  }
  if (statistics.unattributed_samples != 0 || statistics.loss.unattributed != 0) {
    table.add_row({"(unattributed)", std::to_string(statistics.unattributed_samples), "",
                   std::to_string(statistics.loss.unattributed), "", "", "", ""});
  }
  if (!statistics.events.empty()) out += '\n';
  table.append_to(out);
}

void append_cpus(const Loss& loss, std::string& out) {
  static constexpr LossSpan kNone;
  TextTable table(
      {{"CPU"}, {"Lost", true}, {"Gaps", true}, {"From", true}, {"To", true}, {"Largest", true}, {"At the end", true}});
  for (const CpuLoss& cpu : loss.cpus) {
    const LossSpan& first = cpu.spans.empty() ? kNone : cpu.spans.front();
    const LossSpan& last = cpu.spans.empty() ? kNone : cpu.spans.back();
    const LossSpan largest = cpu.spans.empty() ? kNone : std::ranges::max(cpu.spans, {}, &LossSpan::count);
    table.add_row({cpu.cpu ? std::to_string(*cpu.cpu) : "unknown", std::to_string(cpu.lost),
                   unless_zero(cpu.spans.size()), seconds(first.begin ? first.begin : first.end), seconds(last.end),
                   unless_zero(largest.count), unless_zero(cpu.at_end)});
  }
  if (!loss.cpus.empty()) out += '\n';
  table.append_to(out);
}

void append_verdict(const Loss& loss, std::string& out) {
  if (loss.is_exact) {
    out += loss.total != 0 ? fmt::format("\nLost in all: {}.\n", loss.total) : "\nNothing was lost.\n";
  } else if (loss.total != 0) {
    out += fmt::format("\nLost in all: {}. That is not exact: {}.\n", loss.total, printable(loss.doubt));
  } else {
    out += fmt::format("\nNo loss is recorded, but {}.\n", printable(loss.doubt));
  }
  if (loss.aux.records != 0) {
    out += fmt::format("Of {} AUX records, {} are truncated, {} have gaps and {} had collisions.\n", loss.aux.records,
                       loss.aux.truncated, loss.aux.partial, loss.aux.collisions);
  }
}

std::string as_text(const Statistics& statistics) {
  std::string out;
  append_records(statistics, out);
  append_events(statistics, out);
  append_cpus(statistics.loss, out);
  append_verdict(statistics.loss, out);
  if (statistics.is_of_selection)
    out += "Only the samples are selected. Loss and drop rates are those of the whole recording.\n";
  return out;
}

}  // namespace

void write_statistics(const Statistics& statistics, TextFormat format, const Output& output) {
  output(format == TextFormat::json ? as_json(statistics) : as_text(statistics));
}

}  // namespace perfmill
