#include <algorithm>
#include <array>

#include "export/report/readable.hpp"

namespace perfmill {
namespace exporting::report {
namespace {

using Relation = CallRow::Relation;

std::string relation_of(const CallRow& row) {
  constexpr std::array<const char*, 4> kNames{"total", "self", "caller", "callee"};
  return kNames.at(static_cast<std::size_t>(row.relation));
}

class CallView : public SectionView<CallRow> {
 public:
  using SectionView::SectionView;

  void describe_row(FieldSink& sink, const CallRow& row) const {
    sink.text("relation", relation_of(row));
    labels_.describe(sink, row.label);
    describe_cost(sink, "", row.cost, event_.period);
  }

  std::vector<const CallRow*> shown() const { return shown_among(rows_); }

  /// The limit is for each relation, so that many callers do not hide the callees.
  void append_text(std::string& out) const {
    LabelledTable table({{""}, {"Share", true}, {"Samples", true}, {"Period", true}}, labels_);
    std::size_t left_out = rows_.size();
    for (const Relation relation : {Relation::total, Relation::self, Relation::caller, Relation::callee}) {
      const std::span related(std::ranges::lower_bound(rows_, relation, {}, &CallRow::relation),
                              std::ranges::upper_bound(rows_, relation, {}, &CallRow::relation));
      for (const CallRow* const row : shown_among(related)) {
        table.add_row({relation_of(*row), percent(row->cost.period, event_.period), std::to_string(row->cost.samples),
                       style_.periods ? std::to_string(row->cost.period) : ""},
                      row->label);
        --left_out;
      }
    }
    append_heading(out);
    table.append_to(out);
    append_left_out(left_out, "", style_, out);
  }

 private:
  std::vector<const CallRow*> shown_among(std::span<const CallRow> rows) const {
    return shown_rows(rows, style_, [this](const CallRow& row) { return share(row.cost.period, event_.period); });
  }
};

}  // namespace
}  // namespace exporting::report

void write_report(const Report<CallRow>& report, const ReportStyle& style, const Output& output) {
  exporting::report::write_as<exporting::report::CallView>(report, style, output);
}

}  // namespace perfmill
