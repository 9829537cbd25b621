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

/// Makes EVENT_DESC and TRACING_DATA anew unless they say all that is known of the events, which are to be stored as
/// `entries`. Tells in `changes` of any placeholders.
void complete_event_sections(const Recording& recording, std::span<const EventEntry> entries, Sections& sections,
                             std::vector<std::string>& changes);

}  // namespace perfmill::rewrite
