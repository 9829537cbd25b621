#pragma once

#include <optional>

#include "options.hpp"
#include "perfmill/call_tree.hpp"

namespace perfmill::cli {

/// `report -g`, whose value is a list of words in any order, as in perf.
class CallGraphOption {
 public:
  void declare(Options& options);

  bool is_on() const { return is_on_ || is_inverted_; }
  /// `samples` is `self` under `--no-children`. `least_share` is the threshold unless the value has one.
  TreeOptions get(CostOrder samples, std::size_t limit, std::optional<double> least_share) const;

 private:
  void take(const std::string& list);

  bool is_on_ = false;
  bool is_inverted_ = false;
  TreeMode mode_{};
  std::optional<double> threshold_;
  std::optional<TreeOrder> order_;
};

}  // namespace perfmill::cli
