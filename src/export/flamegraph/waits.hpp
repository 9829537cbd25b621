#pragma once

#include <array>

#include "export/fields/field_sink.hpp"
#include "export/flamegraph/lanes.hpp"
#include "perfmill/flamegraph.hpp"

namespace perfmill::exporting::flame {

/// The nanoseconds in which a lane's threads were running, runnable and blocked, in each slice. All three are empty for
/// a lane without context switches.
using LaneStates = std::array<std::vector<std::uint64_t>, 3>;

/// Adds those of one side to `states`, which is by lane.
void sum_states(const Side& side, std::vector<LaneStates>& states);
void describe_states(FieldSink& sink, const LaneStates& states, std::uint64_t slice_ns);
void describe_longest(FieldSink& sink, const FlameGraphInput& input, const Side& side);

}  // namespace perfmill::exporting::flame
