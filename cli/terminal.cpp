#include "terminal.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

namespace perfmill::cli {
namespace {

bool is_pipe(const struct stat& status) { return S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode); }

}  // namespace

std::string coloured(std::string_view text, Colour colour) {
  static const bool has_colour = errors_go_to_terminal() && environment_variable("NO_COLOR").empty();
  if (!has_colour || colour == Colour::none) return std::string(text);
  return "\x1b[1;" + std::to_string(static_cast<int>(colour)) + "m" + std::string(text) + "\x1b[0m";
}

bool errors_go_to_terminal() { return ::isatty(STDERR_FILENO) != 0 && environment_variable("TERM") != "dumb"; }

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
