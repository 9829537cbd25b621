#pragma once

#include "command_line.hpp"
#include "perfmill/selection.hpp"

namespace perfmill::cli {

/// Declares `--time`, `--pid`, `--tid`, `--comm`, `--cpu` and `--event`, for a command that reads samples.
void declare_selection(Options& options, Selection& selection);

}  // namespace perfmill::cli
