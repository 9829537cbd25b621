#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "perfmill/metadata.hpp"
#include "perfmill/recording.hpp"
#include "perfmill/writer.hpp"

namespace perfmill::rewrite {

using Sections = std::map<Feature, std::vector<std::byte>>;

/// Rebuilds EVENT_DESC and TRACING_DATA if they lack anything known about the events, which will be stored as
/// `entries`. Notes any placeholder formats in `changes`.
void complete_event_sections(const Recording& recording, std::span<const EventEntry> entries, Sections& sections,
                             std::vector<std::string>& changes);

}  // namespace perfmill::rewrite
