#pragma once

#include "export/fields/field_sink.hpp"
#include "export/flamegraph/counts.hpp"
#include "export/flamegraph/waits.hpp"

// Each of these writes one of the objects that web/data.js describes.
namespace perfmill::exporting::flame {

void describe_side(FieldSink& sink, const FlameGraphInput& input, const Side& side);
void describe_lane(FieldSink& sink, const Lane& lane, const LaneStates& states, std::uint64_t slice_ns);
void describe_function(FieldSink& sink, const FunctionTable::Function& function);
/// `offset` is where the bytes of `counts` lie among those of all events.
void describe_event(FieldSink& sink, const Profile::Event& event, std::span<const EventSide> event_sides,
                    std::span<const Tree> trees, const Counts& counts, std::size_t offset);

}  // namespace perfmill::exporting::flame
