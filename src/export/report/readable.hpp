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
/// The line above an event's table.
std::string heading_of(const Profile::Event& event);

std::string cell_of(ReportKey key, const ReportLabel& label);
/// Its symbol, and for unnamed code the binary too.
std::string function_of(const ReportLabel& label);

/// What the views of a Report's sections have in common.
template <class Row>
class SectionView {
 public:
  SectionView(const Report<Row>& report, const typename Report<Row>::Section& section)
      : keys_(report.keys), event_(section.event), rows_(section.rows) {}

  void describe_section(FieldSink& sink) const { describe_event(sink, event_); }

 protected:
  Keys keys_;
  const Profile::Event& event_;
  std::span<const Row> rows_;
};

/// A table whose last columns are labels.
class LabelledTable {
 public:
  LabelledTable(std::vector<TextTable::Column> columns, Keys keys);

  void add_row(std::vector<std::string> cells, const ReportLabel& label);
  void append_to(std::string& out, const TextTable::AfterRow& after_row = {}) const {
    table_.append_to(out, after_row);
  }
  void append_markdown(std::string& out) const { table_.append_markdown(out); }

 private:
  Keys keys_;
  TextTable table_;
};

/// Nothing if no row was left out. `weight` is what they have together, such as `2.50% of the samples`, or empty.
void append_left_out(std::size_t rows, const std::string& weight, std::string& out);

}  // namespace perfmill::exporting::report
