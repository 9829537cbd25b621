#pragma once

#include "perfmill/recording.hpp"

namespace perfmill::cli {

/// Tells what was skipped, where and why, in a few lines however much it was.
void warn_of_damage(const Recording& recording);

/// Nothing if all tracepoint formats could be parsed.
void warn_of_unreadable_formats(const Metadata& metadata);

}  // namespace perfmill::cli
