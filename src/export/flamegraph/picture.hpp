#pragma once

#include "export/flamegraph/tree.hpp"
#include "perfmill/flamegraph.hpp"

namespace perfmill::exporting::flame {

/// A flame graph in SVG, without any script. With a baseline, colours tell how the shares have changed.
std::string draw_picture(const FlameGraphInput& input, const FlameGraphInput* baseline, const Profile::Event& event,
                         std::span<const EventSide> sides, const Tree& tree, const FunctionTable& functions);

}  // namespace perfmill::exporting::flame
