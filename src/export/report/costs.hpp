#pragma once

#include "export/report/readable.hpp"

namespace perfmill::exporting::report {

/// For a CostRow, or a row that has more.
template <class Row>
class CostView : public SectionView<Row> {
 public:
  using SectionView<Row>::SectionView;

  void describe_row(FieldSink& sink, const CostRow& row) const {
    this->labels_.describe(sink, row.label);
    describe_cost(sink, "self", row.self, this->event_.period);
    describe_cost(sink, "total", row.total, this->event_.period);
  }

  std::vector<const Row*> shown() const {
    return shown_rows(this->rows_, this->style_, [this](const CostRow& row) {
      const Cost cost = this->style_.order == CostOrder::total ? row.total.value_or(row.self) : row.self;
      return share(cost.period, this->event_.period);
    });
  }

  /// `after_row(row)` may add lines below a row.
  void append_text(std::string& out, const std::function<void(const Row&)>& after_row = {}) const {
    const std::uint64_t whole = this->event_.period;
    LabelledTable table({{"Self", true}, {"Total", true}, {"Samples", true}, {"Period", true}}, this->labels_);
    std::uint64_t rest = 0;
    for (const CostRow& row : this->rows_) rest += row.self.period;
    const std::vector<const Row*> rows = shown();
    for (const CostRow* const row : rows) {
      table.add_row({percent(row->self.period, whole), row->total ? percent(row->total->period, whole) : "",
                     std::to_string(row->self.samples), this->style_.periods ? std::to_string(row->self.period) : ""},
                    row->label);
      rest -= row->self.period;
    }
    this->append_heading(out);
    table.append_to(out, [&](std::size_t index) {
      if (after_row) after_row(*rows[index]);
    });
    append_left_out(this->rows_.size() - rows.size(), whole != 0 ? percent(rest, whole) + " self" : "", this->style_,
                    out);
  }
};

}  // namespace perfmill::exporting::report
