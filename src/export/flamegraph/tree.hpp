#pragma once

#include "export/flamegraph/frames.hpp"

namespace perfmill::exporting::flame {

enum class Direction : std::uint8_t { callers_first, callees_first };

/// The stacks of one event, merged from one end.
struct Tree {
  struct Node {
    Index parent = 0;  ///< Always an earlier node, but for the root, which is the first.
    FrameId frame = 0;
  };
  std::vector<Node> nodes;
  /// By side, then by stack: the node where the stack ends. That is a `[pruned]` node if it was cut short.
  std::vector<std::vector<Index>> ends;
  /// The largest part of the event that any frame which was left out has.
  std::optional<double> widest_pruned;
};

/// Keeps the `most_frames` widest frames, and callees first also all of the first level. The whole tree, which can
/// have many millions of nodes, is never built. All sides are pruned alike, so that they can be compared.
Tree grow_tree(std::span<const EventSide> event_sides, Direction direction, std::size_t functions,
               std::size_t most_frames);

}  // namespace perfmill::exporting::flame
