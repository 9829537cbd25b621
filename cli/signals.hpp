#pragma once

#include <atomic>

namespace perfmill::cli {

/// Turns Ctrl-C, termination and a closed output pipe into a request to stop, so that nothing is left half-written.
void catch_signals();

/// For input from a pipe, whose producer gets the same signals and then writes its last records. From now on it takes a
/// second Ctrl-C to stop, and termination leaves some seconds to finish.
void outlast_the_producer();

const std::atomic<bool>& stop_requested();

/// Whether the reader of an output has gone, which is nothing to complain of.
bool output_was_closed();

/// If a signal was caught, ends the process by it, as shells expect.
void end_by_caught_signal();

}  // namespace perfmill::cli
