#pragma once

#include <atomic>

namespace perfmill::cli {

/// Turns Ctrl-C, termination and a closed output pipe into a request to stop, so that nothing is left half-written.
void catch_signals();

/// For input from a pipe, whose producer gets the same signals and then writes its last records. From now on it takes a
/// second Ctrl-C to stop, and termination leaves some seconds to finish.
void outlast_the_producer();

/// While a pager runs, Ctrl-C is the pager's, which may only end a search with it. The pager's end is a request to
/// stop.
void leave_signals_to_pager();
void take_signals_back();
bool pager_was_left();

const std::atomic<bool>& stop_requested();

/// Whether the reader of an output has gone, which is nothing to complain of.
bool output_was_closed();

/// Tells that the work failed for a reason of its own, whatever else has stopped it.
void remember_failure();

/// For work that did not finish. If a signal was caught, ends the process by it, as shells expect; if the user only
/// left the pager, with status 0.
void end_by_caught_signal();

}  // namespace perfmill::cli
