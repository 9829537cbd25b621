#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace perfmill::exporting {

/// Text in aligned columns, for a person.
class TextTable {
 public:
  struct Column {
    std::string heading;
    bool is_numeric = false;  ///< Aligned to the right.
  };

  struct Layout {
    bool headings;
    /// In the place of padding. The headings then follow a `#`, and in a cell it becomes a dot.
    std::string_view separator;
  };

  using AfterRow = std::function<void(std::size_t index)>;

  explicit TextTable(std::vector<Column> columns) : columns_(std::move(columns)) {}

  /// Takes a cell for each column. Cells may hold any bytes.
  void add_row(std::vector<std::string> cells);
  /// Leaves out the columns in which every cell is empty.
  void append_to(std::string& out, const AfterRow& after_row = {}, Layout layout = {true, {}}) const;
  /// The same as a table of GitHub's Markdown. Cells that are not numeric are code, so none is taken for markup.
  void append_markdown(std::string& out) const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

/// A code span of Markdown, for text without line breaks.
std::string markdown_code(const std::string& text);

}  // namespace perfmill::exporting
