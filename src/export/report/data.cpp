#include "export/report/data.hpp"

#include <limits>

namespace perfmill::exporting::report {

double share(std::uint64_t part, std::uint64_t whole) {
  return whole != 0 ? static_cast<double>(part) / static_cast<double>(whole) : std::numeric_limits<double>::quiet_NaN();
}

void describe_label(FieldSink& sink, Keys keys, const ReportLabel& label, const std::string& prefix) {
  for (const ReportKey key : keys) {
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
        label.address ? sink.hex(name, *label.address) : sink.unknown(name);
        break;
    }
  }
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

void drain(std::string& out, const Output& output) {
  constexpr std::size_t kWorthWriting = 1 << 16;
  if (out.size() < kWorthWriting) return;
  output(out);
  out.clear();
}

}  // namespace perfmill::exporting::report
