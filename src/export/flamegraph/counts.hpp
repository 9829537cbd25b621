#pragma once

#include "export/flamegraph/tree.hpp"

namespace perfmill::exporting::flame {

/// The numbers of one event. A run in `bytes` is a series of LEB128 numbers: how many rows it has, and for each row
/// the step from the last index, the samples, and the period in units of `period_unit`.
struct Counts {
  /// All that one lane has in one slice of time.
  struct Cell {
    Index lane = 0;
    Index slice = kNone;
    std::uint64_t samples = 0;
    std::uint64_t period = 0;
    std::size_t callers_first = 0;  ///< The offset of a run by the node where stacks end, as is `callees_first`.
    std::size_t callees_first = 0;
  };
  /// The offset of a run by function, of all stacks of a lane that it is in.
  struct Totals {
    Index lane = 0;
    std::size_t run = 0;
  };

  std::string bytes;
  std::uint64_t period_unit = 0;
  std::uint64_t slice_ns = 0;
  std::vector<Cell> cells;
  std::vector<Totals> totals;  ///< Only where pruning keeps the page from summing them.
};

/// Slices are made longer until the rows are few enough for a browser. It reorders the entries.
Counts count(std::span<EventSide> event_sides, const Tree& callers_first, const Tree& callees_first,
             std::size_t functions);

}  // namespace perfmill::exporting::flame
