#pragma once

#include <fmt/core.h>

#include <algorithm>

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

  /// With the key `time`, the limit is for each time.
  std::vector<const Row*> shown() const {
    const auto share_of = [this](const CostRow& row) {
      const Cost cost = this->style_.order == CostOrder::total ? row.total.value_or(row.self) : row.self;
      return share(cost.period, this->event_.period);
    };
    std::vector<const Row*> all;
    for (auto first = this->rows_.begin(); first != this->rows_.end();) {
      const auto end = std::find_if(first, this->rows_.end(), [&](const Row& row) {
        return !this->labels_.have_same_time(first->label, row.label);
      });
      std::ranges::copy(shown_rows(std::span(first, end), this->style_, share_of), std::back_inserter(all));
      first = end;
    }
    return all;
  }

  /// `after_row(row)` may add lines below a row.
  void append_text(std::string& out, const std::function<void(const Row&)>& after_row = {}) const {
    const std::uint64_t whole = this->event_.period;
    LabelledTable table({{"Self", true},
                         {"Total", true},
                         {"Self time", true},
                         {"Total time", true},
                         {this->event_.is_off_cpu ? "Waits" : "Samples", true},
                         {"Period", true}},
                        this->labels_);
    const auto milliseconds = [this](const std::optional<Cost>& cost) {
      const bool is_shown = cost && (this->event_.is_off_cpu || this->event_.is_wall_clock);
      return is_shown ? fmt::format("{:.3f} ms", static_cast<double>(cost->period) / 1e6) : "";
    };
    std::uint64_t rest = 0;
    for (const CostRow& row : this->rows_) rest += row.self.period;
    const std::vector<const Row*> rows = shown();
    for (const CostRow* const row : rows) {
      table.add_row({percent(row->self.period, whole), row->total ? percent(row->total->period, whole) : "",
                     milliseconds(row->self), milliseconds(row->total), std::to_string(row->self.samples),
                     this->style_.periods ? std::to_string(row->self.period) : ""},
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
