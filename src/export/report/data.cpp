#include "export/report/data.hpp"

#include <limits>

namespace perfmill::exporting::report {

double share(std::uint64_t part, std::uint64_t whole) {
  return whole != 0 ? static_cast<double>(part) / static_cast<double>(whole) : std::numeric_limits<double>::quiet_NaN();
}

void describe_cost(FieldSink& sink, const std::string& name, const std::optional<Cost>& cost, std::uint64_t whole) {
  const std::string prefix = name.empty() ? "" : name + "_";
  cost ? sink.real(prefix + "share", share(cost->period, whole)) : sink.unknown(prefix + "share");
  cost ? sink.number(prefix + "period", cost->period) : sink.unknown(prefix + "period");
  cost ? sink.number(prefix + "samples", cost->samples) : sink.unknown(prefix + "samples");
}

void describe_event(FieldSink& sink, const Profile::Event& event) {
  sink.text("name", event.name);
  sink.number("samples", event.samples);
  sink.number("period", event.period);
  sink.boolean("counts_nanoseconds", event.counts_nanoseconds);
}

std::string remark(const std::string& text, const ReportStyle& style) {
  return !style.headings ? "" : (style.separator.empty() ? "" : "# ") + text + '\n';
}

void drain(std::string& out, const Output& output) {
  constexpr std::size_t kWorthWriting = 1 << 16;
  if (out.size() < kWorthWriting) return;
  output(out);
  out.clear();
}

}  // namespace perfmill::exporting::report
