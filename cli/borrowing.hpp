#pragma once

#include "perfmill/recording.hpp"

namespace perfmill::cli {

/// Says what was borrowed, on what grounds, and what is still missing.
void tell_of_borrowing(const Recording& recording);

/// Points to `--like` and `--tracefs` if tracepoints have no formats, and neither was tried.
void suggest_borrowing(const Recording& recording);

}  // namespace perfmill::cli
