#pragma once

#include <optional>
#include <span>

#include "export/arrow/definition.hpp"
#include "perfmill/tables.hpp"
#include "stream/selector.hpp"

namespace perfmill::arrow {

/// All columns of a table. Only that of a tracepoint looks at the events.
Definitions columns_of(const TableOptions& options, std::span<const Event> events);

/// The chosen columns of a table.
struct Plan {
  Plan(const TableOptions& options, std::span<const Event> events);

  Definitions columns;
  Field row{.kind = Field::Kind::structure};
  Field exported;  ///< The same, but for TableOptions::plain_names.
  Flags<Need> needs;

  bool needs_symbols() const { return needs.has(Need::leaves) || needs.has(Need::stacks); }
  bool needs_threads() const { return needs.has(Need::threads) || needs_symbols(); }
};

/// Tells which records are the rows of a table.
class RowFilter {
 public:
  RowFilter(const TableOptions& options, std::span<const Event> events);

  /// In the table of a tracepoint, it is asked only of the selected samples; in that of samples, not at all.
  bool keeps(const Record& record);

 private:
  bool is_of_tracepoint(const Event& event);

  Table table_;
  std::optional<stream::Selector> tracepoint_events_;
  std::string format_text_;
  const TracepointFormat* checked_format_ = nullptr;
};

}  // namespace perfmill::arrow
