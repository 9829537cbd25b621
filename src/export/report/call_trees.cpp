#include <fmt/core.h>

#include <algorithm>

#include "export/report/costs.hpp"
#include "perfmill/call_tree.hpp"

namespace perfmill {
namespace exporting::report {
namespace {

class TreeView : public CostView<TreeRow> {
 public:
  TreeView(const CallTrees& trees, const CallTrees::Section& section, const Labels& labels)
      : CostView(trees, section, labels), trees_(trees) {}

  void describe_row(FieldSink& sink, const TreeRow& row) const {
    CostView::describe_row(sink, row);
    std::size_t open = 0;
    const auto close_to = [&](std::size_t depth) {
      for (; open > depth; --open) {
        sink.end_list();
        sink.end_object();
      }
    };
    sink.begin_list("tree");
    for (const CallNode& node : row.tree) {
      close_to(node.depth);
      sink.begin_object("");
      text_or_unknown(sink, "function", trees_.functions[node.function].symbol);
      text_or_unknown(sink, "dso", trees_.functions[node.function].dso);
      describe_cost(sink, "", node.cost, event_.period);
      sink.begin_list("children");
      ++open;
    }
    close_to(0);
    sink.end_list();
  }

  void append_text(std::string& out) const {
    const bool lists_paths = trees_.options.mode == TreeMode::flat || trees_.options.mode == TreeMode::folded;
    bool has_pruned = false;
    CostView::append_text(out, [&](const TreeRow& row) {
      const std::size_t size = out.size();
      lists_paths ? append_paths(row, out) : append_graph(row, out);
      if (out.size() != size) out += '\n';
      has_pruned = has_pruned || is_pruned(row, lists_paths);
    });
    if (has_pruned)
      out +=
          remark(fmt::format("Left out: paths below {:g}%. -g 0 shows all.", 100 * trees_.options.threshold), style_);
  }

 private:
  std::string name_of(const CallNode& node) const {
    return printable(labels_.function(trees_.functions[node.function]));
  }

  static void append_line(const std::string& share, const std::string& text, std::string& out) {
    out += fmt::format("{:>15}  {}\n", share, text);
  }

  /// Only a fork indents, and a share is shown only where it changes, so that deep stacks fit a screen.
  void append_graph(const TreeRow& row, std::string& out) const {
    const std::vector<CallNode>& tree = row.tree;
    std::vector<bool> has_later_sibling(tree.size());
    std::vector<bool> is_depth_seen;
    for (std::size_t index = tree.size(); index-- > 0;) {
      is_depth_seen.resize(tree[index].depth + 1);
      has_later_sibling[index] = is_depth_seen.back();
      is_depth_seen.back() = true;
    }

    struct Parent {
      std::uint64_t period = 0;
      std::size_t margin_size = 0;
      bool is_fork = false;
    };
    std::vector<Parent> parents{{base_of(row).period}};
    std::string margin;
    for (std::size_t index = 0; index < tree.size(); ++index) {
      const CallNode& node = tree[index];
      parents.resize(node.depth + 1);
      Parent& parent = parents.back();
      parent.is_fork = parent.is_fork || has_later_sibling[index];
      margin.resize(parent.margin_size);
      const std::uint64_t whole = trees_.options.mode == TreeMode::fractal ? parent.period : event_.period;
      const bool shows_share = node.depth == 0 || parent.is_fork || node.cost.period != parent.period;
      const char* const mark = !parent.is_fork ? "" : has_later_sibling[index] ? "|- " : "`- ";
      append_line(shows_share ? percent(node.cost.period, whole) : "", margin + mark + name_of(node), out);
      if (parent.is_fork) margin += has_later_sibling[index] ? "|  " : "   ";
      parents.push_back({node.cost.period, margin.size()});
    }
  }

  void append_paths(const TreeRow& row, std::string& out) const {
    std::vector<std::pair<std::uint64_t, std::vector<const CallNode*>>> paths;
    std::vector<const CallNode*> path;
    for (const CallNode& node : row.tree) {
      path.resize(node.depth);
      path.push_back(&node);
      if (is_listed(node)) paths.emplace_back(node.ending.period, path);
    }
    std::ranges::stable_sort(paths, std::greater(), [](const auto& each) { return each.first; });
    for (const auto& [period, nodes] : paths) {
      std::string share = percent(period, event_.period);
      std::string folded;
      for (const CallNode* const node : nodes) {
        if (trees_.options.mode == TreeMode::flat) {
          append_line(std::exchange(share, {}), name_of(*node), out);
        } else {
          folded += (folded.empty() ? "" : ";") + name_of(*node);
        }
      }
      if (!folded.empty()) append_line(share, folded, out);
    }
  }

  bool is_listed(const CallNode& node) const {
    const double least = trees_.options.threshold * static_cast<double>(event_.period);
    return node.ending != Cost() && static_cast<double>(node.ending.period) >= least;
  }

  bool is_pruned(const TreeRow& row, bool lists_paths) const {
    const auto is_unlisted = [this](const CallNode& node) { return node.ending != Cost() && !is_listed(node); };
    return row.is_pruned || (lists_paths && std::ranges::any_of(row.tree, is_unlisted));
  }

  Cost base_of(const TreeRow& row) const {
    return trees_.options.samples == CostOrder::total ? row.total.value_or(row.self) : row.self;
  }

  const CallTrees& trees_;
};

}  // namespace
}  // namespace exporting::report

void write_report(const CallTrees& trees, const ReportStyle& style, const Output& output) {
  if (style.format == ReportFormat::csv)
    throw Error(ErrorCode::invalid_argument, "call trees have no CSV form; use JSON");
  exporting::report::write_as<exporting::report::TreeView>(trees, style, output);
}

}  // namespace perfmill
