#pragma once

#include "perfmill/tool_records.hpp"

namespace perfmill::format {

/// Empty if the record's numbers convert nothing.
inline std::optional<detail::CounterClock> counter_clock_of(const TimeConv& conversion) {
  if (conversion.multiplier() == 0 || conversion.shift() >= 64) return std::nullopt;
  detail::CounterClock clock{conversion.shift(), conversion.multiplier(), conversion.zero()};
  if (const auto extension = conversion.extension(); extension && extension->is_short) {
    clock.cycles = extension->cycles;
    clock.mask = extension->mask;
  }
  return clock;
}

}  // namespace perfmill::format
