#pragma once

#include <vector>

#include "perfmill/statistics.hpp"

namespace perfmill::samples {

/// Appends the span, and joins spans when there are too many. Their order is not kept.
void add_throttle_span(std::vector<ThrottleSpan>& spans, const ThrottleSpan& span);

}  // namespace perfmill::samples
