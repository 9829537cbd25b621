#pragma once

#include <vector>

#include "perfmill/statistics.hpp"

namespace perfmill::samples {

/// Keeps their number bounded, and leaves them in no order.
void add_throttle_span(std::vector<ThrottleSpan>& spans, const ThrottleSpan& span);

}  // namespace perfmill::samples
