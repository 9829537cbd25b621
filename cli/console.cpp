#include "console.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "perfmill/error.hpp"
#include "perfmill/output.hpp"
#include "signals.hpp"

namespace perfmill::cli {
namespace {

std::string& warning_prefix() {
  static std::string prefix;
  return prefix;
}

}  // namespace

void print(std::string_view text) {
  while (!text.empty()) {
    if (stop_requested()) throw Error(ErrorCode::cancelled, "interrupted");
    const ssize_t written = ::write(STDOUT_FILENO, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno == EAGAIN) {
      pollfd request{.fd = STDOUT_FILENO, .events = POLLOUT};
      ::poll(&request, 1, -1);
    } else if (errno != EINTR && !stop_requested()) {
      throw Error(ErrorCode::io, "cannot write the output: " + std::generic_category().message(errno));
    }
  }
}

void note(std::string_view message) { std::fputs(("perfmill: " + printable(message) + "\n").c_str(), stderr); }

void warn(std::string_view message) { note("warning: " + warning_prefix() + std::string(message)); }

WarningsAbout::WarningsAbout(const std::string& name) { warning_prefix() = name + ": "; }
WarningsAbout::~WarningsAbout() { warning_prefix().clear(); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

}  // namespace perfmill::cli
