#pragma once

#include <span>
#include <string>
#include <vector>

#include "analysis/report/short_names.hpp"
#include "export/fields/field_sink.hpp"
#include "export/text/text_table.hpp"
#include "perfmill/report.hpp"

namespace perfmill::exporting::report {

/// Writes the labels of one report, as fields and as cells.
class Labels {
 public:
  /// The arguments must outlive this.
  template <class Whole>
  Labels(const Whole& report, const ReportStyle& style)
      : keys_(report.keys), sample_keys_(report.sample_keys), style_(style) {
    if (style.format == ReportFormat::readable && !style.full_names) names_ = analysis::ShortNames(symbols_of(report));
  }

  std::span<const ReportKey> keys() const { return keys_; }
  const ReportStyle& style() const { return style_; }

  /// True too if `time` is no key.
  bool have_same_time(const ReportLabel& left, const ReportLabel& right) const;

  void describe(FieldSink& sink, const ReportLabel& label, const std::string& prefix = "") const;

  /// These two give one for each key, and for `values` one for each sample key.
  void add_columns(std::vector<TextTable::Column>& columns) const;
  void add_cells(const ReportLabel& label, std::vector<std::string>& cells) const;
  /// The values of all sample keys share one.
  std::string cell(ReportKey key, const ReportLabel& label) const;
  /// Its symbol, and for unnamed code the binary too.
  std::string function(const ReportLabel& label) const;

 private:
  template <class Whole>
  static std::vector<std::string_view> symbols_of(const Whole& report) {
    std::vector<std::string_view> symbols;
    for (const auto& section : report.sections) {
      for (const auto& row : section.rows) {
        if constexpr (requires { row.label; }) {
          symbols.push_back(row.label.symbol);
        } else {
          symbols.insert(symbols.end(), {row.from.symbol, row.to.symbol});
        }
      }
    }
    if constexpr (requires { report.functions; }) {
      for (const ReportLabel& function : report.functions) symbols.push_back(function.symbol);
    }
    return symbols;
  }

  std::string value_cell(std::size_t index, const ReportLabel& label) const;
  void describe_values(FieldSink& sink, const ReportLabel& label) const;

  std::span<const ReportKey> keys_;
  std::span<const std::string> sample_keys_;
  const ReportStyle& style_;
  analysis::ShortNames names_;
};

}  // namespace perfmill::exporting::report
