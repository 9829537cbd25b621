#pragma once

#include <span>
#include <vector>

#include "perfmill/report.hpp"

namespace perfmill::analysis {

/// One cost in each run, those before the change first.
using RunCosts = std::vector<Cost>;

/// Tells how much of a change chance can explain, for the rows of one table.
class NoiseModel {
 public:
  /// `whole` is the event's cost.
  NoiseModel(std::span<const RunCosts> rows, const RunCosts& whole, std::size_t runs_before);

  /// With the mean of each side.
  CostChange compare(const RunCosts& row) const;

 private:
  struct Side;

  std::pair<Side, Side> sides_of(const RunCosts& row) const;

  const RunCosts& whole_;
  std::size_t runs_before_;
  double normal_limit_ = 0;   ///< In standard deviations, as is the next.
  double student_limit_ = 0;  ///< For a deviation that is estimated from few runs.
  double common_spread_ = 0;  ///< The variance of a run beyond that of sampling, over its squared mean.
};

}  // namespace perfmill::analysis
