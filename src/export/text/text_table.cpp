#include "export/text/text_table.hpp"

#include <algorithm>

#include "perfmill/output.hpp"

namespace perfmill::exporting {

void TextTable::add_row(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back(std::move(cells));
}

void TextTable::append_to(std::string& out) const {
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
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - std::min(widths[i], cells[i].size()), ' ');
      out += (columns_[i].is_numeric ? padding + cells[i] : cells[i] + padding) + "  ";
    }
    out.erase(out.find_last_not_of(' ') + 1);
    out += '\n';
  };
  if (!rows_.empty()) append_row(headings);
  std::ranges::for_each(rows_, append_row);
}

}  // namespace perfmill::exporting
