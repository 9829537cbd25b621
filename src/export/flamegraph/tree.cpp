#include "export/flamegraph/tree.hpp"

#include <algorithm>
#include <queue>
#include <utility>

namespace perfmill::exporting::flame {
namespace {

/// A stack on its way down the tree.
struct Walker {
  Index stack = 0;
  Index side_index = 0;
  float weight = 0;
  FrameId missing_callers = kNone;
  const Index* sites = nullptr;  ///< Those that are still ahead.
  std::uint32_t sites_left = 0;
  std::uint32_t line = 0;  ///< How many frames of the next site are behind.
  Index group = 0;
};

/// A frame that may become a node, with the walkers that pass through it.
struct Candidate {
  double weight = 0;
  Tree::Node node;
  std::size_t begin = 0;
  std::size_t end = 0;

  bool operator<(const Candidate& other) const { return std::tie(weight, other.begin) < std::tie(other.weight, begin); }
};

class Grower {
 public:
  Grower(std::span<const EventSide> event_sides, Direction direction, std::size_t functions)
      : event_sides_(event_sides),
        is_inverted_(direction == Direction::callees_first),
        group_of_frame_(2 * functions, kNone) {
    for (Index side_index = 0; side_index < event_sides.size(); ++side_index) add_walkers(side_index);
  }

  Tree grow(std::size_t most_frames) && {
    keep({.node = {0, frame_of(FunctionTable::kRoot)}, .end = walkers_.size()});
    // The first level holds each function's own share, which the page's table needs whole.
    if (is_inverted_) {
      for (auto first_level = std::exchange(candidates_, {}); !first_level.empty();) keep(pop(first_level));
    }
    while (!candidates_.empty() && tree_.nodes.size() <= most_frames) keep(pop(candidates_));
    prune();
    return std::move(tree_);
  }

 private:
  static Candidate pop(std::priority_queue<Candidate>& queue) {
    const Candidate widest = queue.top();
    queue.pop();
    return widest;
  }

  void add_walkers(Index side_index) {
    const auto& [side, entries] = event_sides_[side_index];
    const bool has_periods = std::ranges::any_of(entries, [](const auto* entry) { return entry->period != 0; });
    const auto weight_of = [&](const Profile::Entry* entry) {
      return static_cast<double>(has_periods ? entry->period : entry->samples);
    };
    double total = 0;
    for (const Profile::Entry* const entry : entries) total += weight_of(entry);

    // Until a stack has ended, this holds its walker.
    std::vector<Index>& ends = tree_.ends.emplace_back(side.profile.stacks.size(), kNone);
    walkers_.reserve(walkers_.size() + std::min(entries.size(), ends.size()));
    for (const Profile::Entry* const entry : entries) {
      if (ends[entry->stack] == kNone) {
        ends[entry->stack] = static_cast<Index>(walkers_.size());
        const Profile::Stack& stack = side.profile.stacks[entry->stack];
        walkers_.push_back({entry->stack, side_index, 0, side.frames.missing_callers(stack),
                            side.profile.sites_of(stack).data(), stack.size});
      }
      walkers_[ends[entry->stack]].weight += static_cast<float>(weight_of(entry) / std::max(total, 1.0));
    }
  }

  const Index* next_site(const Walker& walker) const {
    return is_inverted_ || walker.sites_left == 0 ? walker.sites : walker.sites + walker.sites_left - 1;
  }

  /// kNone at the stack's end.
  FrameId step(Walker& walker) const {
    if (walker.sites_left == 0 || (!is_inverted_ && walker.missing_callers != kNone)) {
      return std::exchange(walker.missing_callers, kNone);
    }
    const std::span<const FrameId> frames = event_sides_[walker.side_index].side.frames.of(*next_site(walker));
    const FrameId frame = frames[is_inverted_ ? walker.line : frames.size() - 1 - walker.line];
    if (++walker.line == frames.size()) {
      walker.line = 0;
      --walker.sites_left;
      if (is_inverted_) ++walker.sites;
    }
    return frame;
  }

  /// Makes it a node, and its children candidates.
  void keep(const Candidate& candidate) {
    constexpr std::size_t kPrefetchDistance = 12;
    const Index node = add_node(candidate.node);
    groups_.assign(1, {});  // The first is for the stacks that end here.
    for (std::size_t at = candidate.begin; at < candidate.end; ++at) {
      if (at + kPrefetchDistance < candidate.end) __builtin_prefetch(next_site(walkers_[at + kPrefetchDistance]));
      Walker& walker = walkers_[at];
      const FrameId frame = step(walker);
      if (frame != kNone && group_of_frame_[frame] == kNone) {
        group_of_frame_[frame] = static_cast<Index>(groups_.size());
        groups_.push_back({.node = {node, frame}});
      }
      walker.group = frame != kNone ? group_of_frame_[frame] : 0;
      groups_[walker.group].weight += walker.weight;
      ++groups_[walker.group].end;
    }
    gather_groups(candidate.begin);
    end_at(node, groups_[0]);
    for (const Candidate& child : std::span(groups_).subspan(1)) {
      group_of_frame_[child.node.frame] = kNone;
      candidates_.push(child);
    }
  }

  /// A counting sort in place. Each group comes with its size in `end`, and leaves with its range.
  void gather_groups(std::size_t first) {
    unsorted_.clear();
    for (Candidate& group : groups_) {
      unsorted_.push_back(group.begin = first);
      first = group.end += first;
    }
    for (Index group = 0; group < groups_.size(); ++group) {
      for (std::size_t& at = unsorted_[group]; at < groups_[group].end; ++at) {
        while (walkers_[at].group != group) std::swap(walkers_[at], walkers_[unsorted_[walkers_[at].group]++]);
      }
    }
  }

  /// The candidates that are left become one child of their parent.
  void prune() {
    if (!candidates_.empty()) tree_.widest_pruned = candidates_.top().weight;
    std::vector<Index> stand_ins(tree_.nodes.size(), kNone);
    while (!candidates_.empty()) {
      const Candidate candidate = pop(candidates_);
      Index& stand_in = stand_ins[candidate.node.parent];
      if (stand_in == kNone) stand_in = add_node({candidate.node.parent, frame_of(FunctionTable::kPruned)});
      end_at(stand_in, candidate);
    }
  }

  Index add_node(Tree::Node node) {
    tree_.nodes.push_back(node);
    return static_cast<Index>(tree_.nodes.size() - 1);
  }

  void end_at(Index node, const Candidate& group) {
    for (std::size_t at = group.begin; at < group.end; ++at)
      tree_.ends[walkers_[at].side_index][walkers_[at].stack] = node;
  }

  std::span<const EventSide> event_sides_;
  bool is_inverted_;
  Tree tree_;
  std::vector<Walker> walkers_;
  std::priority_queue<Candidate> candidates_;

  std::vector<Candidate> groups_;
  std::vector<Index> group_of_frame_;
  std::vector<std::size_t> unsorted_;
};

}  // namespace

Tree grow_tree(std::span<const EventSide> event_sides, Direction direction, std::size_t functions,
               std::size_t most_frames) {
  return Grower(event_sides, direction, functions).grow(most_frames);
}

}  // namespace perfmill::exporting::flame
