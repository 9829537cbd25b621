#pragma once

#include "export/flamegraph/frames.hpp"

namespace perfmill::exporting::flame {

/// A row of the timeline.
struct Lane {
  std::size_t side = 0;
  const Profile::Thread* thread = nullptr;  ///< Null for the lane of all that have none of their own.
  std::size_t threads = 1;
};

/// Appends a lane for each of the busiest threads, in the order of their ids, and one for the rest. Gives each
/// thread's lane.
std::vector<Index> add_lanes(const Profile& profile, std::size_t side, std::vector<Lane>& lanes);

/// The timeline's long waits as entries, one for each lane, stack and slice. Each names some thread of its lane.
std::vector<Profile::Entry> spread_long_waits(const Side& side);

}  // namespace perfmill::exporting::flame
