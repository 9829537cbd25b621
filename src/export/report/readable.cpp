#include "export/report/readable.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

namespace perfmill::exporting::report {
namespace {

std::vector<TextTable::Column> with_labels(std::vector<TextTable::Column> columns, const Labels& labels) {
  labels.add_columns(columns);
  return columns;
}

}  // namespace

std::string percent(std::uint64_t part, std::uint64_t whole) {
  return whole != 0 ? fmt::format("{:.2f}%", 100 * share(part, whole)) : "";
}

std::string amount(double period, const Profile::Event& event) {
  constexpr std::array<std::string_view, 4> kTimes{" ns", " us", " ms", " s"};
  constexpr std::array<std::string_view, 4> kCounts{"", " k", " M", " G"};
  if (period == 0) return "0";
  std::size_t unit = 0;
  for (; std::abs(period) >= 1000 && unit + 1 < kTimes.size(); ++unit) period /= 1000;
  return fmt::format("{:.{}f}{}", period, unit == 0 ? 0 : 2, (event.counts_nanoseconds ? kTimes : kCounts)[unit]);
}

std::string heading_of(const Profile::Event& event) {
  return fmt::format("{}: {}, {}{}\n", printable(event.name),
                     counted(event.samples, event.is_off_cpu ? "wait" : "sample"),
                     amount(static_cast<double>(event.period), event), event.counts_nanoseconds ? "" : " counted");
}

void append_table(const TextTable& table, const ReportStyle& style, std::string& out,
                  const TextTable::AfterRow& after_row) {
  table.append_to(out, after_row, {style.headings, style.separator});
}

LabelledTable::LabelledTable(std::vector<TextTable::Column> columns, const Labels& labels)
    : labels_(labels), table_(with_labels(std::move(columns), labels)) {}

void LabelledTable::add_row(std::vector<std::string> cells, const ReportLabel& label) {
  labels_.add_cells(label, cells);
  table_.add_row(std::move(cells));
}

void append_left_out(std::size_t rows, const std::string& weight, const ReportStyle& style, std::string& out) {
  if (rows == 0) return;
  const char* const flags = style.least_share == 0 ? "--limit 0"
                            : style.limit == 0     ? "--percent-limit 0"
                                                   : "--limit 0 --percent-limit 0";
  out += remark(fmt::format("Left out: {}{}{}. {} shows all.", counted(rows, "row"), weight.empty() ? "" : " with ",
                            weight, flags),
                style);
}

}  // namespace perfmill::exporting::report
