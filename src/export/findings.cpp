#include "base/escape.hpp"
#include "export/fields/json_sink.hpp"
#include "perfmill/doctor.hpp"

namespace perfmill {
namespace {

std::string as_json(std::span<const Finding> findings) {
  std::string out;
  exporting::JsonSink sink(out, exporting::JsonSink::Style::indented);
  sink.begin_object("");
  sink.begin_list("findings");
  for (const Finding& finding : findings) {
    sink.begin_object("");
    sink.text("kind", name_of(finding.kind));
    finding.subject.empty() ? sink.unknown("subject") : sink.text("subject", finding.subject);
    sink.number("count", finding.count);
    finding.total ? sink.number("total", *finding.total) : sink.unknown("total");
    sink.text("unit", finding.unit);
    sink.text("message", finding.message);
    sink.begin_list("details");
    for (const std::string& detail : finding.details) sink.text("", detail);
    sink.end_list();
    sink.text("remedy", finding.remedy);
    sink.end_object();
  }
  sink.end_list();
  sink.end_object();
  return out;
}

std::string as_text(std::span<const Finding> findings) {
  std::string out;
  const auto add_line = [&out](std::string_view lead, std::string_view text) {
    out += lead;
    base::append_printable(out, text);
    out += '\n';
  };
  for (const Finding& finding : findings) {
    add_line(std::string(name_of(finding.kind)) + ": ", finding.message);
    for (const std::string& detail : finding.details) add_line("  ", detail);
    add_line("  Remedy: ", finding.remedy);
    out += '\n';
  }
  if (findings.empty()) return "No findings.\n";
  return out + std::to_string(findings.size()) + (findings.size() == 1 ? " finding.\n" : " findings.\n");
}

}  // namespace

void write_findings(std::span<const Finding> findings, TextFormat format, const Output& output) {
  output(format == TextFormat::json ? as_json(findings) : as_text(findings));
}

}  // namespace perfmill
