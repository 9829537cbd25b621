#include "pager.hpp"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "console.hpp"
#include "signals.hpp"

namespace perfmill::cli {
namespace {

/// Runs the pager that is its first argument. The shell outlasts Ctrl-C, so that it ends when the pager does. A pager
/// that cannot be run has read nothing, so `cat` can take its place.
constexpr const char* kPagerScript = R"(trap : INT QUIT
export LESS="${LESS-FRX}"
eval "$1"
status=$?
case $status in 126 | 127) command -p cat || exit ;; esac
exit $status)";

/// A machine without `less` is nothing to complain of.
constexpr const char* kUsualPager = "if command -v less >/dev/null; then less; else command -p cat; fi";

struct Paging {
  std::mutex mutex;
  bool is_wanted = false;
  bool is_forbidden = false;
  pid_t shell = 0;  ///< 0 unless the pager has been started.
  int descriptor = STDOUT_FILENO;
  std::string held_lines;
};

Paging& paging() {
  static Paging state;
  return state;
}

/// Empty for none.
std::string pager_command() {
  for (const char* const variable : {"PERFMILL_PAGER", "PAGER"}) {
    if (std::getenv(variable) == nullptr) continue;
    const std::string command = environment_variable(variable);
    return command == "cat" || command.find_first_not_of(" \t") == std::string::npos ? "" : command;
  }
  return environment_variable("TERM") == "dumb" ? "" : kUsualPager;
}

/// Without a pipe or a process to be had, the results go straight to the terminal.
void start_pager(Paging& state) {
  if (::isatty(STDOUT_FILENO) == 0 || !is_in_foreground(STDOUT_FILENO)) return;
  const std::string command = pager_command();
  std::array<int, 2> ends{};
  if (command.empty() || ::pipe2(ends.data(), O_CLOEXEC) != 0) return;
  leave_signals_to_pager();
  const pid_t shell = ::fork();
  if (shell == 0) {
    sigset_t none;
    ::sigemptyset(&none);
    ::pthread_sigmask(SIG_SETMASK, &none, nullptr);
    ::dup2(ends[0], STDIN_FILENO);
    ::fcntl(STDIN_FILENO, F_SETFD, 0);  // The pipe has this number already if standard input was closed.
    ::execl("/bin/sh", "sh", "-c", kPagerScript, "sh", command.c_str(), nullptr);
    ::_exit(EXIT_FAILURE);
  }
  ::close(ends[0]);
  if (shell < 0) {
    ::close(ends[1]);
    return take_signals_back();
  }
  state.shell = shell;
  state.descriptor = ends[1];
}

/// The status as a shell gives it.
int wait_for_pager(pid_t shell) {
  int status = 0;
  while (::waitpid(shell, &status, 0) < 0 && errno == EINTR) continue;
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

void page_output() {
  const std::scoped_lock lock(paging().mutex);
  paging().is_wanted = true;
}

void forbid_paging() {
  const std::scoped_lock lock(paging().mutex);
  paging().is_forbidden = true;
}

int results_descriptor() {
  Paging& state = paging();
  const std::scoped_lock lock(state.mutex);
  if (state.is_wanted && !std::exchange(state.is_forbidden, true)) start_pager(state);
  return state.descriptor;
}

bool hold_back(const std::string& line) {
  Paging& state = paging();
  const std::scoped_lock lock(state.mutex);
  if (state.shell == 0 || ::isatty(STDERR_FILENO) == 0) return false;
  state.held_lines += line;
  return true;
}

void finish_paging() {
  Paging& state = paging();
  std::unique_lock lock(state.mutex);
  if (state.shell == 0) return;
  ::close(std::exchange(state.descriptor, STDOUT_FILENO));
  const int status = wait_for_pager(std::exchange(state.shell, 0));
  take_signals_back();
  std::fputs(std::exchange(state.held_lines, {}).c_str(), stderr);
  lock.unlock();

  if (status == 128 + SIGINT) {
    std::raise(SIGINT);  // The pager did not keep Ctrl-C to itself, so it was meant for all.
  } else if (status == 126 || status == 127) {
    warn("the pager '" + pager_command() + "' cannot be run; set PERFMILL_PAGER, or give --no-pager");
  } else if (status != 0 && status != 128 + SIGPIPE) {
    warn("the pager ended with status " + std::to_string(status) + "; if output is missing, give --no-pager");
  }
}

}  // namespace perfmill::cli
