#pragma once

#include <string>
#include <vector>

#include "base/counted.hpp"
#include "export/report/data.hpp"
#include "export/text/text_table.hpp"

// The parts of a report that is for a person.
namespace perfmill::exporting::report {

/// Empty if the whole is 0.
std::string percent(std::uint64_t part, std::uint64_t whole);
/// Such as `1.25 ms`, or for an event that counts no time, `1.25 M`.
std::string amount(double period, const Profile::Event& event);
using base::counted;
/// The line above an event's table, with its end.
std::string heading_of(const Profile::Event& event);

/// What the views of a Report's sections have in common.
template <class Row>
class SectionView {
 public:
  SectionView(const Report<Row>& /*report*/, const typename Report<Row>::Section& section, const Labels& labels)
      : labels_(labels), style_(labels.style()), event_(section.event), rows_(section.rows) {}

  void describe_section(FieldSink& sink) const { describe_event(sink, event_); }

 protected:
  void append_heading(std::string& out) const {
    const std::string line = heading_of(event_);
    out += remark(line.substr(0, line.size() - 1), style_);
  }

  const Labels& labels_;
  const ReportStyle& style_;
  const Profile::Event& event_;
  std::span<const Row> rows_;
};

/// Appends the table in the style's layout.
void append_table(const TextTable& table, const ReportStyle& style, std::string& out,
                  const TextTable::AfterRow& after_row = {});

/// A table whose last columns are labels.
class LabelledTable {
 public:
  LabelledTable(std::vector<TextTable::Column> columns, const Labels& labels);

  void add_row(std::vector<std::string> cells, const ReportLabel& label);
  void append_to(std::string& out, const TextTable::AfterRow& after_row = {}) const {
    append_table(table_, labels_.style(), out, after_row);
  }
  void append_markdown(std::string& out) const { table_.append_markdown(out); }

 private:
  const Labels& labels_;
  TextTable table_;
};

/// Nothing if no row was left out. `weight` is what they have together, such as `2.50% of the samples`, or empty.
void append_left_out(std::size_t rows, const std::string& weight, const ReportStyle& style, std::string& out);

}  // namespace perfmill::exporting::report
