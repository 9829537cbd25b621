#pragma once

#include "perfmill/recordings.hpp"

namespace perfmill::cli {

/// Tells what was skipped, where and why, in a few lines however much it was.
void warn_of_damage(const Recording& recording);
void warn_of_damage(const Recordings::Run& run);

/// Names each file that cannot be read, and the first few duplicates.
void tell_of_left_out(const Recordings& recordings);

/// Nothing if all tracepoint formats could be parsed.
void warn_of_unreadable_formats(const Metadata& metadata);

/// Says what was borrowed, on what grounds, and what is still missing.
void tell_of_borrowing(const Recording& recording);

/// Points to `--like` and `--tracefs` if tracepoints have no formats, and neither was tried.
void suggest_borrowing(const Recording& recording);

}  // namespace perfmill::cli
