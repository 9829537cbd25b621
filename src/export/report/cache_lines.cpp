#include "perfmill/cache_lines.hpp"

#include <fmt/format.h>

#include "export/report/readable.hpp"

namespace perfmill {
namespace exporting::report {
namespace {

void describe_counts(FieldSink& sink, const AccessCounts& counts, ReportFormat format) {
  sink.number("loads", counts.loads);
  sink.number("stores", counts.stores);
  sink.number("contended", counts.contended);
  sink.real("mean_latency", share(counts.latency, counts.timed));
  text_or_unknown(sink, "cpus", counts.cpus.to_string());
  if (format == ReportFormat::json) return put_list(sink, "tids", counts.tids);
  text_or_unknown(sink, "tids", fmt::format("{}", fmt::join(counts.tids, ",")));
}

void describe_line(FieldSink& sink, const SharedLine& line) {
  sink.hex("cacheline", line.address);
  put_or_unknown(sink, "pid", line.pid);
  text_or_unknown(sink, "recording", line.file);
  sink.boolean("false_sharing", line.is_false_sharing);
}

/// Writes the lines, with the code of their accesses as the rows of a report.
class LineWriter {
 public:
  LineWriter(const SharedLines& report, const ReportStyle& style)
      : report_(report),
        style_(style),
        code_(code_of(report)),
        labels_(code_, style),
        shown_(std::span(report.lines)
                   .first(style.limit != 0 ? std::min(style.limit, report.lines.size()) : report.lines.size())) {}

  void append_json(std::string& out) const {
    JsonSink sink(out, JsonSink::Style::indented);
    sink.begin_object("");
    sink.number("accesses", report_.accesses);
    sink.number("lines_left_out", total() - shown_.size());
    put_objects(sink, "lines", shown_, [&](const SharedLine& line) {
      describe_line(sink, line);
      describe_counts(sink, line.counts, style_.format);
      put_objects(sink, "offsets", line.accesses,
                  [&](const SharedLine::Access& access) { describe_access(sink, access); });
    });
    sink.end_object();
  }

  void append_csv(std::string& out) const {
    const auto add_line = [&](CsvSink::Part part, const SharedLine& line, const SharedLine::Access& access) {
      CsvSink sink(out, part);
      sink.begin_object("");
      describe_line(sink, line);
      describe_access(sink, access);
      sink.end_object();
    };
    add_line(CsvSink::Part::names, {}, {});
    for (const SharedLine& line : shown_) {
      for (const SharedLine::Access& access : line.accesses) add_line(CsvSink::Part::values, line, access);
    }
  }

  void append_text(std::string& out) const {
    out += remark(fmt::format("{} that several CPUs fight over, among {} sampled loads and stores",
                              counted(total(), "cache line"), report_.accesses),
                  style_);
    for (const SharedLine& line : shown_) {
      out += '\n';
      out += remark(heading_of_line(line), style_);
      LabelledTable table({{"Offset", true},
                           {"Loads", true},
                           {"Stores", true},
                           {"Contended", true},
                           {"Latency", true},
                           {"CPUs"},
                           {"Threads", true}},
                          labels_);
      for (const auto& [offset, code, counts] : line.accesses) {
        table.add_row(
            {fmt::format("{:#x}", offset), std::to_string(counts.loads), std::to_string(counts.stores),
             std::to_string(counts.contended), counts.timed != 0 ? std::to_string(counts.latency / counts.timed) : "",
             counts.cpus.to_string(), std::to_string(counts.tids.size())},
            code);
      }
      table.append_to(out);
    }
    const std::uint64_t rest = total() - shown_.size();
    if (rest != 0) out += '\n' + remark("Left out: " + counted(rest, "line") + ". --limit 0 shows all.", style_);
  }

 private:
  std::uint64_t total() const { return report_.lines.size() + report_.lines_left_out; }

  static Report<CostRow> code_of(const SharedLines& report) {
    Report<CostRow> code{{ReportKey::dso, ReportKey::symbol, ReportKey::srcline, ReportKey::vaddr}, {{}}};
    for (const SharedLine& line : report.lines) {
      for (const SharedLine::Access& access : line.accesses) code.sections.front().rows.push_back({access.code});
    }
    return code;
  }

  static std::string heading_of_line(const SharedLine& line) {
    return fmt::format("{:#x}{}{}: {} ({} contended), {}{}", line.address,
                       line.pid ? fmt::format(" of process {}", *line.pid) : "",
                       line.file.empty() ? "" : " in " + printable(line.file), counted(line.counts.loads, "load"),
                       line.counts.contended, counted(line.counts.stores, "store"),
                       line.is_false_sharing ? "; likely false sharing" : "");
  }

  void describe_access(FieldSink& sink, const SharedLine::Access& access) const {
    sink.number("offset", access.offset);
    labels_.describe(sink, access.code);
    describe_counts(sink, access.counts, style_.format);
  }

  const SharedLines& report_;
  const ReportStyle& style_;
  const Report<CostRow> code_;
  const Labels labels_;
  const std::span<const SharedLine> shown_;
};

}  // namespace
}  // namespace exporting::report

void write_report(const SharedLines& report, const ReportStyle& style, const Output& output) {
  const exporting::report::LineWriter writer(report, style);
  std::string out;
  if (style.format == ReportFormat::json) writer.append_json(out);
  if (style.format == ReportFormat::csv) writer.append_csv(out);
  if (style.format == ReportFormat::readable) writer.append_text(out);
  output(out);
}

}  // namespace perfmill
