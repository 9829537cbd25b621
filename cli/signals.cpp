#include "signals.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <initializer_list>
#include <string_view>
#include <tuple>

namespace perfmill::cli {
namespace {

/// Less than the ten seconds after which container runtimes kill, so that there is time to clean up.
constexpr unsigned kGraceSeconds = 8;

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): a handler can reach nothing else.
std::atomic<bool> stop = false;
std::atomic<int> caught = 0;
std::atomic<bool> reads_pipe = false;
std::atomic<int> interrupts = 0;
std::atomic<int> deferred = 0;  ///< The signal whose time of grace is running.
std::atomic<bool> has_pager = false;
std::atomic<bool> pager_left = false;
std::atomic<bool> has_failed = false;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

void say(std::string_view line) {
  const int interrupted_errno = errno;
  // The same signal may have ended whoever read our messages, and a SIGPIPE would cost the capture.
  pollfd request{.fd = STDERR_FILENO, .events = POLLOUT};
  if (::poll(&request, 1, 0) == 1 && request.revents == POLLOUT) {
    std::ignore = ::write(STDERR_FILENO, line.data(), line.size());
  }
  errno = interrupted_errno;
}

void handle(int signal, void (*handler)(int), int flags = 0) {
  struct sigaction action {};
  action.sa_flags = flags;
  action.sa_handler = handler;
  ::sigaction(signal, &action, nullptr);
}

void request_stop(int signal) {
  caught = signal;
  stop = true;
}

void on_pager_end(int /*signal*/) {
  pager_left = true;
  stop = true;
}

void on_interrupt(int signal) {
  if (has_pager) return;
  if (reads_pipe && interrupts++ == 0) {
    say("perfmill: reading the input to its end; press Ctrl-C again to give up\n");
    return;
  }
  handle(signal, SIG_DFL);  // The next one ends the process at once.
  request_stop(signal);
}

/// Nobody may be there to send a second one, or it may come twice at once, as from timeout(1). So time decides.
void on_termination(int signal) {
  if (!reads_pipe) return request_stop(signal);
  if (int none = 0; !deferred.compare_exchange_strong(none, signal)) return;
  handle(SIGALRM, [](int /*alarm*/) { request_stop(deferred); });
  ::alarm(kGraceSeconds);
  static_assert(kGraceSeconds == 8);
  say("perfmill: reading the input to its end, for 8 seconds at most\n");
}

void handle_unless_ignored(int signal, void (*handler)(int)) {
  struct sigaction before {};
  ::sigaction(signal, nullptr, &before);
  if (before.sa_handler != SIG_IGN) handle(signal, handler);  // It is ignored under nohup.
}

}  // namespace

void catch_signals() {
  handle_unless_ignored(SIGINT, on_interrupt);
  for (const int signal : {SIGTERM, SIGHUP}) handle_unless_ignored(signal, on_termination);
  handle(SIGPIPE, request_stop);
  // A file size limit should be a write error like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
}

void outlast_the_producer() { reads_pipe = true; }

void leave_signals_to_pager() {
  has_pager = true;
  // The pager is the only child. Ctrl-Z stops it too, which is no end.
  handle(SIGCHLD, on_pager_end, SA_NOCLDSTOP | SA_RESTART);
  handle(SIGPIPE, [](int /*signal*/) {});  // Unlike SIG_IGN, this is not passed on to the pager.
}

void take_signals_back() {
  has_pager = false;
  reads_pipe = reads_pipe && !pager_left;
  handle(SIGCHLD, SIG_DFL);
  handle(SIGPIPE, request_stop);
}

bool pager_was_left() { return pager_left; }

void remember_failure() { has_failed = true; }

const std::atomic<bool>& stop_requested() { return stop; }

bool output_was_closed() { return caught == SIGPIPE; }

void end_by_caught_signal() {
  if (caught == 0 && pager_left && !has_failed) std::_Exit(EXIT_SUCCESS);
  if (caught == 0) return;
  std::signal(caught, SIG_DFL);
  std::raise(caught);
}

}  // namespace perfmill::cli
