#include "base/counted.hpp"
#include "base/escape.hpp"
#include "export/fields/field_writers.hpp"
#include "export/fields/json_sink.hpp"
#include "perfmill/doctor.hpp"

namespace perfmill {
namespace {

std::string as_json(std::span<const Finding> findings) {
  std::string out;
  exporting::JsonSink sink(out, exporting::JsonSink::Style::indented);
  sink.begin_object("");
  put_objects(sink, "findings", findings, [&](const Finding& finding) {
    sink.text("kind", name_of(finding.kind));
    text_or_unknown(sink, "subject", finding.subject);
    sink.number("count", finding.count);
    put_or_unknown(sink, "total", finding.total);
    sink.text("unit", finding.unit);
    sink.text("message", finding.message);
    put_list(sink, "details", finding.details);
    sink.text("remedy", finding.remedy);
  });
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
  return out + base::counted(findings.size(), "finding") + ".\n";
}

}  // namespace

void write_findings(std::span<const Finding> findings, TextFormat format, const Output& output) {
  output(format == TextFormat::json ? as_json(findings) : as_text(findings));
}

}  // namespace perfmill
