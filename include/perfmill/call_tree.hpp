#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "perfmill/report.hpp"

namespace perfmill {

/// As in `perf report -g`. `graph` and `fractal` are trees; `flat` and `folded` list whole paths.
enum class TreeMode : std::uint8_t { graph, fractal, flat, folded };
/// `caller` leads from the outermost function to the row's, and `callee` from the row's function outward.
enum class TreeOrder : std::uint8_t { caller, callee };

std::string_view name_of(TreeMode);
std::string_view name_of(TreeOrder);

struct TreeOptions {
  TreeMode mode{};
  TreeOrder order{};
  /// A node with less than this share of the event is left out; with `fractal`, less than this share of its parent.
  double threshold = 0.005;
  /// Whether a tree has the samples of the row's total, or only those of its own cost.
  CostOrder samples = CostOrder::total;
  /// Only so many rows of each section get trees; 0 for all.
  std::size_t limit = 0;
};

/// A function, on one path through stacks.
struct CallNode {
  std::uint32_t function = 0;  ///< Into CallTrees::functions.
  std::uint32_t depth = 0;
  Cost cost;    ///< Of the samples whose paths start with this one.
  Cost ending;  ///< Of those whose paths go no further.
};

/// A row with the paths that lead to it. A sample has one path, which goes to the innermost of recursive calls.
struct TreeRow : CostRow {
  /// Each node is followed by its children, which are one deeper, the most costly first.
  std::vector<CallNode> tree;
  bool is_pruned = false;  ///< The threshold has left out a node.
};

struct CallTrees : Report<TreeRow> {
  TreeOptions options;
  std::vector<ReportLabel> functions;
};

/// The rows of report_costs() with their trees, from a profile with `stacks`. Where no key is about code, paths are
/// whole stacks.
CallTrees report_trees(const Profile& profile, const ReportOptions& options = {}, const TreeOptions& tree = {},
                       CostOrder order = {});

/// As `perfmill report -g` does. Throws Error (invalid_argument) for CSV.
void write_report(const CallTrees& trees, const ReportStyle& style, const Output& output);

}  // namespace perfmill
