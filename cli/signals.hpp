#pragma once

#include <atomic>

namespace perfmill::cli {

/// Turns Ctrl-C, termination and a closed output pipe into a request to stop, so that nothing is left half-written.
void catch_signals();

const std::atomic<bool>& stop_requested();

/// If a signal was caught, ends the process by it, as shells expect.
void end_by_caught_signal();

}  // namespace perfmill::cli
