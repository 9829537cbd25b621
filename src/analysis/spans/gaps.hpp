#pragma once

#include <vector>

#include "stream/time_set.hpp"

namespace perfmill::analysis {

/// The times in which records may be missing, through loss, damage or a missing piece: in order, and apart from each
/// other. It makes a pass, as a LOST record comes only when other CPUs have long told of the time of its gap.
std::vector<stream::TimeSet::Range> find_gaps(const Recording& recording);

/// Whether `repair`, `filter` or `pack` wrote it without records that its original had, or should have had.
bool lacks_records_of_original(const Recording& recording);

}  // namespace perfmill::analysis
