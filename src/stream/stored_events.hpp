#pragma once

#include "perfmill/recording.hpp"

namespace perfmill::stream {

/// Recording::events() without those that are decoded from a hardware trace.
inline std::span<const Event> stored_events(const Recording& recording) {
  std::span<const Event> events = recording.events();
  while (!events.empty() && events.back().is_decoded()) events = events.first(events.size() - 1);
  return events;
}

}  // namespace perfmill::stream
