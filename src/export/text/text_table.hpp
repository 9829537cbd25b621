#pragma once

#include <string>
#include <vector>

namespace perfmill::exporting {

/// Text in aligned columns, for a person.
class TextTable {
 public:
  struct Column {
    std::string heading;
    bool is_numeric = false;  ///< Aligned to the right.
  };

  explicit TextTable(std::vector<Column> columns) : columns_(std::move(columns)) {}

  /// Takes a cell for each column. Cells may hold any bytes.
  void add_row(std::vector<std::string> cells);
  /// Leaves out the columns in which every cell is empty.
  void append_to(std::string& out) const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace perfmill::exporting
