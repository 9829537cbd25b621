#pragma once

#include "export/report/readable.hpp"

namespace perfmill::exporting::report {

/// For a CostRow, or a row that has more.
template <class Row>
class CostView : public SectionView<Row> {
 public:
  using SectionView<Row>::SectionView;

  void describe_row(FieldSink& sink, const CostRow& row) const {
    describe_label(sink, this->keys_, row.label);
    describe_cost(sink, "self", row.self, this->event_.period);
    describe_cost(sink, "total", row.total, this->event_.period);
  }

  /// `after_row(index)` may add lines below a row.
  void append_text(std::size_t limit, std::string& out, const TextTable::AfterRow& after_row = {}) const {
    const Profile::Event& event = this->event_;
    LabelledTable table({{"Self", true}, {"Total", true}, {"Samples", true}}, this->keys_);
    const std::span shown = first_rows(this->rows_, limit);
    for (const CostRow& row : shown) {
      table.add_row({percent(row.self.period, event.period), row.total ? percent(row.total->period, event.period) : "",
                     std::to_string(row.self.samples)},
                    row.label);
    }
    std::uint64_t rest = 0;
    for (const CostRow& row : this->rows_.subspan(shown.size())) rest += row.self.period;
    out += heading_of(event);
    table.append_to(out, after_row);
    append_left_out(this->rows_.size() - shown.size(), event.period != 0 ? percent(rest, event.period) + " self" : "",
                    out);
  }
};

}  // namespace perfmill::exporting::report
