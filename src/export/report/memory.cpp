#include <array>

#include "export/report/readable.hpp"

namespace perfmill {
namespace exporting::report {
namespace {

using Latency = MemoryRow::Latency;

constexpr std::array<std::pair<std::string_view, std::uint64_t Latency::*>, 6> kLatencyFields{{
    {"latency_samples", &Latency::samples},
    {"latency_sum", &Latency::sum},
    {"latency_p50", &Latency::p50},
    {"latency_p90", &Latency::p90},
    {"latency_p99", &Latency::p99},
    {"latency_max", &Latency::max},
}};

class MemoryView : public SectionView<MemoryRow> {
 public:
  MemoryView(const Report<MemoryRow>& report, const Report<MemoryRow>::Section& section, const Labels& labels)
      : SectionView(report, section, labels) {
    for (const MemoryRow& row : rows_) latency_ += row.latency.value_or(Latency()).sum;
  }

  void describe_row(FieldSink& sink, const MemoryRow& row) const {
    labels_.describe(sink, row.label);
    text_or_unknown(sink, "operation", row.operation);
    text_or_unknown(sink, "level", row.level);
    sink.real("share", share(row.samples, event_.samples));
    sink.number("samples", row.samples);
    row.latency ? sink.real("latency_share", share(row.latency->sum, latency_)) : sink.unknown("latency_share");
    for (const auto& [name, field] : kLatencyFields) {
      row.latency ? sink.number(name, (*row.latency).*field) : sink.unknown(name);
    }
  }

  std::vector<const MemoryRow*> shown() const {
    return shown_rows(rows_, style_, [this](const MemoryRow& row) { return share(row.samples, event_.samples); });
  }

  void append_text(std::string& out) const {
    LabelledTable table({{"Share", true},
                         {"Samples", true},
                         {"Access"},
                         {"Level"},
                         {"Latency", true},
                         {"p50", true},
                         {"p90", true},
                         {"p99", true},
                         {"Max", true}},
                        labels_);
    const std::vector<const MemoryRow*> listed = shown();
    std::uint64_t rest = 0;
    for (const MemoryRow& row : rows_) rest += row.samples;
    for (const MemoryRow* const each : listed) {
      const MemoryRow& row = *each;
      const auto latency = [&row](std::uint64_t Latency::*field) {
        return row.latency ? std::to_string((*row.latency).*field) : "";
      };
      table.add_row({percent(row.samples, event_.samples), std::to_string(row.samples),
                     row.operation.empty() ? "[unknown]" : row.operation, row.level.empty() ? "[unknown]" : row.level,
                     row.latency ? percent(row.latency->sum, latency_) : "", latency(&Latency::p50),
                     latency(&Latency::p90), latency(&Latency::p99), latency(&Latency::max)},
                    row.label);
      rest -= row.samples;
    }
    append_heading(out);
    table.append_to(out);
    append_left_out(rows_.size() - listed.size(), percent(rest, event_.samples), style_, out);
  }

 private:
  std::uint64_t latency_ = 0;
};

}  // namespace
}  // namespace exporting::report

void write_report(const Report<MemoryRow>& report, const ReportStyle& style, const Output& output) {
  exporting::report::write_as<exporting::report::MemoryView>(report, style, output);
}

}  // namespace perfmill
