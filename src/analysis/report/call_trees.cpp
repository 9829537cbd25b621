#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "analysis/report/costs.hpp"
#include "base/index_table.hpp"
#include "format/names/name_table.hpp"
#include "perfmill/call_tree.hpp"

namespace perfmill {

std::string_view name_of(TreeMode value) {
  return format::name_in_sequence(value, {"graph", "fractal", "flat", "folded"});
}
std::string_view name_of(TreeOrder value) { return format::name_in_sequence(value, {"caller", "callee"}); }

namespace analysis {
namespace {

/// The frames of all stacks as labels, innermost first.
class Frames {
 public:
  Frames(const Profile& profile, const SiteLabels& labels) {
    for (const Profile::Stack& stack : profile.stacks) {
      labels.for_each(profile.sites_of(stack), [this](Profile::Index label) { labels_.push_back(label); });
      starts_.push_back(base::next_index(labels_));
    }
  }

  Profile::Index operator[](std::uint32_t frame) const { return labels_[frame]; }
  std::uint32_t begin_of(Profile::Index stack) const { return starts_[stack]; }
  std::uint32_t end_of(Profile::Index stack) const { return starts_[stack + 1]; }

 private:
  std::vector<Profile::Index> labels_;
  std::vector<std::uint32_t> starts_{0};
};

/// The frames of an entry from a row's function outward.
struct CallPath {
  Profile::Index entry = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

/// Splits a row's paths by one frame after another, so that no node below the threshold is ever made.
class TreeGrower {
 public:
  TreeGrower(const Profile& profile, const Frames& frames, const SiteLabels& functions, const TreeOptions& options)
      : profile_(profile), frames_(frames), functions_(functions), options_(options) {}

  void grow(std::span<CallPath> paths, std::uint64_t event_period, TreeRow& row) {
    event_period_ = event_period;
    has_pruned_ = false;
    split(paths, 0, cost_of(paths));
    while (!pending_.empty()) {
      auto [node, own_paths] = pending_.back();
      pending_.pop_back();
      node.ending = split(own_paths, node.depth + 1, node.cost);
      row.tree.push_back(node);
    }
    row.is_pruned = has_pruned_;
  }

 private:
  struct Branch {
    CallNode node;
    std::span<CallPath> paths;
  };

  /// Adds the branches at `depth` to the pending ones. Gives the cost of the paths that end before it.
  Cost split(std::span<CallPath> paths, std::uint32_t depth, const Cost& parent) {
    const auto function_of = [&](const CallPath& path) {
      if (depth >= path.end - path.begin) return Profile::kNone;
      return frames_[options_.order == TreeOrder::callee ? path.begin + depth : path.end - 1 - depth];
    };
    if (!std::ranges::is_sorted(paths, {}, function_of)) std::ranges::sort(paths, {}, function_of);
    const std::uint64_t whole = options_.mode == TreeMode::fractal ? parent.period : event_period_;
    const std::ptrdiff_t known = std::ssize(pending_);
    while (!paths.empty() && function_of(paths.front()) != Profile::kNone) {
      const Profile::Index function = function_of(paths.front());
      const std::span<CallPath> alike(paths.begin(), std::ranges::upper_bound(paths, function, {}, function_of));
      const Cost cost = cost_of(alike);
      if (static_cast<double>(cost.period) >= options_.threshold * static_cast<double>(whole)) {
        pending_.push_back({{function, depth, cost}, alike});
      } else {
        has_pruned_ = true;
      }
      paths = paths.subspan(alike.size());
    }
    // The last is taken first.
    std::sort(pending_.begin() + known, pending_.end(), [this](const Branch& left, const Branch& right) {
      return std::tie(left.node.cost.period, functions_[right.node.function]) <
             std::tie(right.node.cost.period, functions_[left.node.function]);
    });
    return cost_of(paths);
  }

  Cost cost_of(std::span<const CallPath> paths) const {
    Cost cost;
    for (const CallPath& path : paths) {
      cost.samples += profile_.entries[path.entry].samples;
      cost.period += profile_.entries[path.entry].period;
    }
    return cost;
  }

  const Profile& profile_;
  const Frames& frames_;
  const SiteLabels& functions_;
  const TreeOptions& options_;
  std::uint64_t event_period_ = 0;
  bool has_pruned_ = false;
  std::vector<Branch> pending_;
};

/// Gives trees to the rows of one group of entries after another.
class TreeMaker {
 public:
  /// `labels` are those of the rows, and `functions` those of the nodes.
  TreeMaker(const Profile& profile, const SiteLabels& labels, const SiteLabels& functions, const TreeOptions& options)
      : profile_(profile),
        labels_(labels),
        follows_totals_(options.samples == CostOrder::total),
        frames_(profile, functions),
        grower_(profile, frames_, functions, options),
        paths_(labels.size()),
        rows_(labels.size()) {}

  /// `row_of(label)` is null if that label of the group needs no tree.
  void make(const EntryGroup& group, const auto& row_of) {
    std::vector<Profile::Index> met;
    const auto add = [&](Profile::Index label, CallPath path) {
      if (!rows_[label]) rows_[met.emplace_back(label)] = row_of(label);
      std::vector<CallPath>& paths = paths_[label];
      if (rows_[label] != nullptr && (paths.empty() || paths.back().entry != path.entry)) paths.push_back(path);
    };
    for (const Profile::Index entry : group.entries) {
      const Profile::Index number = profile_.entries[entry].stack;
      const Profile::Stack& stack = profile_.stacks[number];
      if (stack.end == StackEnd::not_recorded) continue;
      const CallPath whole{entry, frames_.begin_of(number), frames_.end_of(number)};
      if (follows_totals_) {
        std::uint32_t frame = whole.begin;
        labels_.for_each(profile_.sites_of(stack), [&](Profile::Index label) {
          add(label, {entry, frame++, whole.end});
        });
        // A stack may start elsewhere than at the sample's own address.
        labels_.for_each({&stack.own_site, stack.own_site != Profile::kNone ? 1U : 0U},
                         [&](Profile::Index label) { add(label, whole); });
      } else {
        add(labels_.innermost(stack.own_site), whole);
      }
    }
    for (const Profile::Index label : met) {
      std::vector<CallPath> paths = std::exchange(paths_[label], {});
      TreeRow* const row = std::exchange(rows_[label], std::nullopt).value_or(nullptr);
      if (row != nullptr) grower_.grow(paths, profile_.events[group.event].period, *row);
    }
  }

 private:
  const Profile& profile_;
  const SiteLabels& labels_;
  const bool follows_totals_;
  const Frames frames_;
  TreeGrower grower_;
  // By label, for the present group.
  std::vector<std::vector<CallPath>> paths_;
  std::vector<std::optional<TreeRow*>> rows_;
};

}  // namespace
}  // namespace analysis

CallTrees report_trees(const Profile& profile, const ReportOptions& options, const TreeOptions& tree, CostOrder order) {
  const analysis::SiteLabels labels(profile, options, {ReportKey::symbol}, {profile, options});
  const analysis::SiteLabels functions(profile, {.inline_frames = options.inline_frames}, {ReportKey::symbol});
  // A table then has its limit for each time.
  const bool is_by_time = std::ranges::count(profile.sample_keys, "time") != 0;
  std::vector<std::vector<TreeRow>> rows;
  std::vector<std::map<ReportLabel, TreeRow*>> wanted;
  for (std::vector<CostRow>& costs : analysis::sorted_costs(profile, labels, options, order, tree.samples)) {
    rows.emplace_back().reserve(costs.size());
    wanted.emplace_back();
    for (CostRow& cost : costs) {
      TreeRow& row = rows.back().emplace_back(TreeRow{std::move(cost)});
      if (tree.limit == 0 || is_by_time || rows.back().size() <= tree.limit) wanted.back()[row.label] = &row;
    }
  }

  analysis::TreeMaker maker(profile, labels, functions, tree);
  for (const analysis::EntryGroup& group : analysis::group_entries(profile, labels)) {
    const double least = tree.threshold * static_cast<double>(profile.events[group.event].period);
    maker.make(group, [&](Profile::Index label) -> TreeRow* {
      if (label == analysis::SiteLabels::kLeftOut) return nullptr;
      const auto found = wanted[group.event].find(analysis::join_labels(labels[label], group.label));
      if (found == wanted[group.event].end()) return nullptr;
      TreeRow& row = *found->second;
      row.is_pruned =
          tree.mode != TreeMode::fractal && static_cast<double>(row.total.value_or(row.self).period) < least;
      return row.is_pruned ? nullptr : &row;
    });
  }
  CallTrees trees{analysis::make_report(profile, labels, std::move(rows)), tree};
  for (Profile::Index function = 0; function < functions.size(); ++function)
    trees.functions.push_back(functions[function]);
  return trees;
}

}  // namespace perfmill
