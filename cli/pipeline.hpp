#pragma once

// What /proc tells of the processes around ours. Where it tells nothing, the answer is no.
namespace perfmill::cli {

/// Whether a shell has given us another standard input than its own, as in `A | perfmill`.
bool shell_made_our_input();

/// Whether a command such as `perf record` or `ssh HOST perf record` writes to our standard input, directly or through
/// filters.
bool recorder_feeds_our_input();

}  // namespace perfmill::cli
