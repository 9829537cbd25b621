#include "signals.hpp"

#include <csignal>
#include <initializer_list>

namespace perfmill::cli {
namespace {

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): a handler can reach nothing else.
std::atomic<bool> stop = false;
std::atomic<int> caught = 0;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

void request_stop(int signal) {
  caught = signal;
  stop = true;
}

}  // namespace

void catch_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction action {};
    ::sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN && signal != SIGPIPE) continue;  // As under nohup.
    action.sa_handler = request_stop;
    // A second Ctrl-C ends the process at once.
    action.sa_flags = signal == SIGINT ? static_cast<int>(SA_RESETHAND) : 0;
    ::sigaction(signal, &action, nullptr);
  }
  // A file size limit should be a write error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

const std::atomic<bool>& stop_requested() { return stop; }

void end_by_caught_signal() {
  if (caught == 0) return;
  std::signal(caught, SIG_DFL);
  std::raise(caught);
}

}  // namespace perfmill::cli
