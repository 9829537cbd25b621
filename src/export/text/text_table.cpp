#include "export/text/text_table.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "perfmill/output.hpp"

namespace perfmill::exporting {
namespace {

void append_separated(std::span<const std::string> cells, std::span<const std::size_t> widths,
                      std::string_view separator, std::string& out) {
  std::string_view before;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (widths[i] == 0) continue;
    out += std::exchange(before, separator);
    std::string_view rest = cells[i];
    for (std::size_t at = rest.find(separator); at != std::string_view::npos; at = rest.find(separator)) {
      out.append(rest.substr(0, at)) += '.';
      rest.remove_prefix(at + separator.size());
    }
    out += rest;
  }
  out += '\n';
}

}  // namespace

void TextTable::add_row(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back(std::move(cells));
}

void TextTable::append_to(std::string& out, const AfterRow& after_row, Layout layout) const {
  // One very long cell should not pad every row.
  constexpr std::size_t kWidest = 80;
  std::vector<std::string> headings;
  std::vector<std::size_t> widths;
  for (const Column& column : columns_) {
    std::size_t width = 0;
    for (const auto& row : rows_) width = std::max(width, std::min(row[widths.size()].size(), kWidest));
    widths.push_back(width != 0 ? std::max(width, column.heading.size()) : 0);
    headings.push_back(column.heading);
  }
  const auto append_row = [&](const std::vector<std::string>& cells) {
    if (!layout.separator.empty()) return append_separated(cells, widths, layout.separator, out);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - std::min(widths[i], cells[i].size()), ' ');
      out += (columns_[i].is_numeric ? padding + cells[i] : cells[i] + padding) + "  ";
    }
    out.erase(out.find_last_not_of(' ') + 1);
    out += '\n';
  };
  if (!rows_.empty() && layout.headings) {
    if (!layout.separator.empty()) out += "# ";
    append_row(headings);
  }
  for (std::size_t index = 0; index < rows_.size(); ++index) {
    append_row(rows_[index]);
    if (after_row) after_row(index);
  }
}

void TextTable::append_markdown(std::string& out) const {
  if (rows_.empty()) return;
  std::vector<std::string> lines(rows_.size() + 2, "|");
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (std::ranges::all_of(rows_, [i](const auto& row) { return row[i].empty(); })) continue;
    lines[0] += ' ' + columns_[i].heading + " |";
    lines[1] += columns_[i].is_numeric ? "---:|" : "---|";
    for (std::size_t line = 2; const auto& row : rows_) {
      lines[line] += ' ';
      for (const char c : columns_[i].is_numeric || row[i].empty() ? row[i] : markdown_code(row[i])) {
        if (c == '|') lines[line] += '\\';
        lines[line] += c;
      }
      lines[line++] += " |";
    }
  }
  for (const std::string& line : lines) out += line + '\n';
}

std::string markdown_code(const std::string& text) {
  std::string fence = "`";
  for (std::size_t run = 0; const char c : text) {
    run = c == '`' ? run + 1 : 0;
    if (run == fence.size()) fence += '`';
  }
  const std::string space = fence.size() > 1 ? " " : "";
  return fence + space + text + space + fence;
}

}  // namespace perfmill::exporting
