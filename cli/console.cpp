#include "console.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <system_error>

#include "pager.hpp"
#include "perfmill/error.hpp"
#include "perfmill/output.hpp"
#include "progress.hpp"
#include "signals.hpp"

namespace perfmill::cli {
namespace {

bool is_pipe(const struct stat& status) { return S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode); }

std::string& warning_prefix() {
  static std::string prefix;
  return prefix;
}

void say(const std::string& lead, std::string_view message) {
  const auto lock = ProgressLine::get().make_way();
  const std::string line = lead + " " + printable(message) + "\n";
  if (!hold_back(line)) std::fputs(line.c_str(), stderr);
}

/// A pipe holds 64 KiB unless asked for more, and its two ends then take turns instead of working side by side.
void widen_output_pipe() {
  constexpr int kUsuallyAllowed = 1 << 20;
  const int size = ::fcntl(STDOUT_FILENO, F_GETPIPE_SZ);
  if (size > 0 && size < kUsuallyAllowed) ::fcntl(STDOUT_FILENO, F_SETPIPE_SZ, kUsuallyAllowed);
}

void expect_results() {
  static std::once_flag first;
  std::call_once(first, [] {
    widen_output_pipe();
    if (::isatty(STDOUT_FILENO) != 0) ProgressLine::get().end();
  });
}

}  // namespace

void expect_results_at(const std::string& path) {
  if (path == "-" || path == "/dev/stdout") expect_results();
}

void print(std::string_view text) {
  expect_results();
  if (text.empty()) return;
  const int descriptor = results_descriptor();
  // Once the user has left the pager the rest is dropped, so that warnings and a check's status still come.
  while (!text.empty() && !pager_was_left()) {
    if (stop_requested() && !pager_was_left()) throw Error(ErrorCode::cancelled, "interrupted");
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd request{.fd = descriptor, .events = POLLOUT};
      ::poll(&request, 1, -1);
    } else if (errno == EPIPE && descriptor != STDOUT_FILENO) {
      return;
    } else if (errno != EINTR && !stop_requested()) {
      throw Error(ErrorCode::io, "cannot write the output: " + std::generic_category().message(errno));
    }
  }
}

void note(std::string_view message) { say("perfmill:", message); }

void warn(std::string_view message) {
  say("perfmill: " + coloured("warning:", Colour::yellow), warning_prefix() + std::string(message));
}

void complain(std::string_view message) {
  remember_failure();
  say(coloured("perfmill:", Colour::red), message);
}

WarningsAbout::WarningsAbout(const std::string& name) { warning_prefix() = name + ": "; }
WarningsAbout::~WarningsAbout() { warning_prefix().clear(); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::string coloured(std::string_view text, Colour colour) {
  static const bool has_colour = errors_go_to_terminal() && environment_variable("NO_COLOR").empty();
  if (!has_colour || colour == Colour::none) return std::string(text);
  return "\x1b[1;" + std::to_string(static_cast<int>(colour)) + "m" + std::string(text) + "\x1b[0m";
}

bool errors_go_to_terminal() { return ::isatty(STDERR_FILENO) != 0 && environment_variable("TERM") != "dumb"; }

bool is_in_foreground(int terminal) {
  const pid_t owner = ::tcgetpgrp(terminal);
  return owner < 0 || owner == ::getpgrp();
}

bool is_pipe(int descriptor) {
  struct stat status {};
  return ::fstat(descriptor, &status) == 0 && is_pipe(status);
}

bool is_pipe(const std::string& path) {
  struct stat status {};
  return ::stat(path.c_str(), &status) == 0 && is_pipe(status);
}

std::string environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace perfmill::cli
