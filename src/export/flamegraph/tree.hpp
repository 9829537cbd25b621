#pragma once

#include "export/flamegraph/frames.hpp"

namespace perfmill::exporting::flame {

enum class Direction : std::uint8_t { callers_first, callees_first };

/// The stacks of one event, merged from one end.
struct Tree {
  struct Node {
    Index parent = 0;  ///< Always an earlier node, but for the root, which is the first.
    Frame frame = 0;
  };
  std::vector<Node> nodes;
  /// For each share, and by stack: the node where it ends. For a stack that was cut short, that is a `[pruned]` one.
  std::vector<std::vector<Index>> ends;
  /// The largest part of the event that any frame which was left out has.
  std::optional<double> widest_pruned;
};

/// Keeps the `most_frames` widest frames, and callees first also all of the first level. The whole tree, which can
/// have many millions of nodes, is never built. All shares are pruned alike, so that they can be compared.
Tree grow_tree(std::span<const EventSide> shares, Direction direction, std::size_t functions, std::size_t most_frames);

}  // namespace perfmill::exporting::flame
