#pragma once

#include <chrono>

// What /proc tells of the processes around ours. Where it tells nothing, the answer is no.
namespace perfmill::cli {

/// Whether a shell has given us another standard input than its own, as in `A | perfmill`.
bool shell_made_our_input();

/// For how long before we started our ancestors have had our standard input as their own.
std::chrono::milliseconds age_of_inherited_input();

/// Whether a command such as `perf record` or `ssh HOST perf record` writes to our standard input, directly or through
/// filters.
bool recorder_feeds_our_input();

}  // namespace perfmill::cli
