#include <fmt/core.h>

#include <algorithm>

#include "export/report/readable.hpp"

namespace perfmill {
namespace exporting::report {
namespace {

class BranchView : public SectionView<BranchRow> {
 public:
  BranchView(const Report<BranchRow>& report, const Report<BranchRow>::Section& section, const Labels& labels)
      : SectionView(report, section, labels) {
    for (const BranchRow& row : rows_) {
      count_ += row.count;
      predicted_ += row.predicted;
      mispredicted_ += row.mispredicted;
    }
  }

  void describe_section(FieldSink& sink) const {
    describe_event(sink, event_);
    sink.number("branches", count_);
  }

  void describe_row(FieldSink& sink, const BranchRow& row) const {
    labels_.describe(sink, row.from, "from_");
    labels_.describe(sink, row.to, "to_");
    sink.real("share", share(row.count, count_));
    sink.number("count", row.count);
    sink.number("predicted", row.predicted);
    sink.number("mispredicted", row.mispredicted);
    row.cycles != 0 ? sink.number("cycles", row.cycles) : sink.unknown("cycles");
  }

  std::vector<const BranchRow*> shown() const {
    return shown_rows(rows_, style_, [this](const BranchRow& row) { return share(row.count, count_); });
  }

  void append_text(std::string& out) const {
    out += remark(
        fmt::format("{}: {} taken branches in {}", printable(event_.name), count_, counted(event_.samples, "sample")),
        style_);
    append_rows(rows_, &BranchRow::count, count_, out);
    out += '\n';
    if (mispredicted_ == 0) {
      out += remark(predicted_ != 0 ? "None was mispredicted." : "The recording does not tell which were mispredicted.",
                    style_);
      return;
    }
    std::vector<BranchRow> missed;
    std::ranges::copy_if(rows_, std::back_inserter(missed), [](const BranchRow& row) { return row.mispredicted != 0; });
    std::ranges::stable_sort(missed, std::greater(), &BranchRow::mispredicted);
    out += remark(fmt::format("{}: {} mispredicted, which is {}", printable(event_.name), mispredicted_,
                              percent(mispredicted_, predicted_ + mispredicted_)),
                  style_);
    append_rows(missed, &BranchRow::mispredicted, mispredicted_, out);
  }

 private:
  /// One cell, as a column for each key of both ends would be too wide.
  std::string place_of(const ReportLabel& label) const {
    std::string text;
    for (const ReportKey key : labels_.keys()) {
      const bool is_nameless =
          (key == ReportKey::symbol && label.symbol.empty()) || (key == ReportKey::srcline && label.file.empty());
      if (!is_nameless || !label.address) text.append(text.empty() ? "" : " ").append(labels_.cell(key, label));
    }
    return text;
  }

  void append_rows(std::span<const BranchRow> rows, std::uint64_t BranchRow::*measure, std::uint64_t whole,
                   std::string& out) const {
    TextTable table(
        {{"Share", true}, {"Taken", true}, {"Missed", true}, {"Miss rate", true}, {"Cycles", true}, {"From"}, {"To"}});
    const auto listed = shown_rows(rows, style_, [=](const BranchRow& row) { return share(row.*measure, whole); });
    std::uint64_t rest = whole;
    for (const BranchRow* const each : listed) {
      const BranchRow& row = *each;
      const std::uint64_t judged = row.predicted + row.mispredicted;
      table.add_row({percent(row.*measure, whole), std::to_string(row.count),
                     judged != 0 ? std::to_string(row.mispredicted) : "", percent(row.mispredicted, judged),
                     row.cycles != 0 ? fmt::format("{:.1f}", share(row.cycles, row.count)) : "", place_of(row.from),
                     place_of(row.to)});
      rest -= row.*measure;
    }
    append_table(table, style_, out);
    append_left_out(rows.size() - listed.size(), percent(rest, whole), style_, out);
  }

  std::uint64_t count_ = 0;
  std::uint64_t predicted_ = 0;
  std::uint64_t mispredicted_ = 0;
};

}  // namespace
}  // namespace exporting::report

void write_report(const Report<BranchRow>& report, const ReportStyle& style, const Output& output) {
  exporting::report::write_as<exporting::report::BranchView>(report, style, output);
}

}  // namespace perfmill
