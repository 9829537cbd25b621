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
    describe_label(sink, keys_, row.label);
    describe_cost(sink, "", row.cost, event_.period);
  }

  /// The limit is for each relation, so that many callers do not hide the callees.
  void append_text(std::size_t limit, std::string& out) const {
    LabelledTable table({{""}, {"Share", true}, {"Samples", true}}, keys_);
    std::size_t left_out = rows_.size();
    for (const Relation relation : {Relation::total, Relation::self, Relation::caller, Relation::callee}) {
      const std::span related(std::ranges::lower_bound(rows_, relation, {}, &CallRow::relation),
                              std::ranges::upper_bound(rows_, relation, {}, &CallRow::relation));
      for (const CallRow& row : first_rows(related, limit)) {
        table.add_row({relation_of(row), percent(row.cost.period, event_.period), std::to_string(row.cost.samples)},
                      row.label);
        --left_out;
      }
    }
    out += heading_of(event_);
    table.append_to(out);
    append_left_out(left_out, "", out);
  }
};

}  // namespace
}  // namespace exporting::report

void write_report(const Report<CallRow>& report, const ReportStyle& style, const Output& output) {
  exporting::report::write_as<exporting::report::CallView>(report, style, output);
}

}  // namespace perfmill
