#include "export/report/readable.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include "base/path.hpp"

namespace perfmill::exporting::report {
namespace {

constexpr std::string_view kUnknown = "[unknown]";

std::string known(std::string_view text) { return std::string(text.empty() ? kUnknown : text); }
std::string file_name(std::string_view path) { return known(base::file_name(path)); }

template <class Number>
std::string known_number(const std::optional<Number>& number) {
  return known(number ? std::to_string(*number) : "");
}

std::vector<TextTable::Column> with_keys(std::vector<TextTable::Column> columns, Keys keys) {
  constexpr std::array<const char*, 8> kHeadings{"Thread", "PID",      "TID",  "CPU",
                                                 "Binary", "Function", "Line", "Address"};
  for (const ReportKey key : keys) {
    const bool is_numeric = key == ReportKey::pid || key == ReportKey::tid || key == ReportKey::cpu;
    columns.push_back({kHeadings.at(static_cast<std::size_t>(key)), is_numeric});
  }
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

std::string cell_of(ReportKey key, const ReportLabel& label) {
  switch (key) {
    case ReportKey::comm:
      return known(label.comm);
    case ReportKey::pid:
      return known_number(label.pid);
    case ReportKey::tid:
      return known_number(label.tid);
    case ReportKey::cpu:
      return known_number(label.cpu);
    case ReportKey::dso:
      return file_name(label.dso);
    case ReportKey::symbol:
      return known(label.symbol);
    case ReportKey::srcline:
      return file_name(label.file) + (label.line != 0 ? fmt::format(":{}", label.line) : "");
    case ReportKey::address:
      return known(label.address ? fmt::format("{:#x}", *label.address) : "");
  }
  return {};
}

std::string function_of(const ReportLabel& label) {
  return known(label.symbol) + (label.symbol.empty() && !label.dso.empty() ? " in " + file_name(label.dso) : "");
}

LabelledTable::LabelledTable(std::vector<TextTable::Column> columns, Keys keys)
    : keys_(keys), table_(with_keys(std::move(columns), keys)) {}

void LabelledTable::add_row(std::vector<std::string> cells, const ReportLabel& label) {
  for (const ReportKey key : keys_) cells.push_back(cell_of(key, label));
  table_.add_row(std::move(cells));
}

void append_left_out(std::size_t rows, const std::string& weight, std::string& out) {
  if (rows == 0) return;
  out += fmt::format("Left out: {}{}{}. --limit 0 shows all.\n", counted(rows, "row"), weight.empty() ? "" : " with ",
                     weight);
}

}  // namespace perfmill::exporting::report
