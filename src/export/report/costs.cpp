#include "export/report/readable.hpp"

namespace perfmill {
namespace exporting::report {
namespace {

class CostView : public SectionView<CostRow> {
 public:
  using SectionView::SectionView;

  void describe_row(FieldSink& sink, const CostRow& row) const {
    describe_label(sink, keys_, row.label);
    describe_cost(sink, "self", row.self, event_.period);
    describe_cost(sink, "total", row.total, event_.period);
  }

  void append_text(std::size_t limit, std::string& out) const {
    LabelledTable table({{"Self", true}, {"Total", true}, {"Samples", true}}, keys_);
    const std::span shown = first_rows(rows_, limit);
    std::uint64_t rest = event_.period;
    for (const CostRow& row : shown) {
      table.add_row({percent(row.self.period, event_.period),
                     row.total ? percent(row.total->period, event_.period) : "", std::to_string(row.self.samples)},
                    row.label);
      rest -= row.self.period;
    }
    out += heading_of(event_);
    table.append_to(out);
    append_left_out(rows_.size() - shown.size(), event_.period != 0 ? percent(rest, event_.period) + " self" : "", out);
  }
};

}  // namespace
}  // namespace exporting::report

void write_report(const Report<CostRow>& report, const ReportStyle& style, const Output& output) {
  exporting::report::write_as<exporting::report::CostView>(report, style, output);
}

}  // namespace perfmill
