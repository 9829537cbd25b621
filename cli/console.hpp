#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace perfmill::cli {

/// Writes results to standard output. Throws Error if it cannot.
void print(std::string_view text);

/// Sends what print() writes from now on to the user's pager, if standard output is a terminal. Session calls it on
/// opening a recording, and waits for the pager at its end.
void page_output();

/// Call it before results go to this path other than by print(). On a terminal they take the place of progress.
void expect_results_at(const std::string& path);

/// Write a line to standard error, with any control characters made visible.
void note(std::string_view message);
void warn(std::string_view message);
void complain(std::string_view message);

/// While it lives, warnings start with a name: for a command that reads two recordings.
class WarningsAbout {
 public:
  explicit WarningsAbout(const std::string& name);
  WarningsAbout(const WarningsAbout&) = delete;
  WarningsAbout& operator=(const WarningsAbout&) = delete;
  ~WarningsAbout();
};

/// Such as `1 sample` and `2 samples`.
std::string counted(std::uint64_t count, std::string_view noun);

enum class Colour : std::uint8_t { none = 0, red = 31, yellow = 33, cyan = 36 };

/// For standard error. It stays plain unless that is a terminal, and if NO_COLOR is set.
std::string coloured(std::string_view text, Colour colour);

/// Whether standard error is a terminal that can redraw a line.
bool errors_go_to_terminal();

/// A job in the background must leave the terminal to the prompt. A terminal that is not ours has no such rule.
bool is_in_foreground(int terminal);

/// Some shells make their pipes of sockets, so those count too.
bool is_pipe(int descriptor);
bool is_pipe(const std::string& path);

/// Empty if it is not set.
std::string environment_variable(const char* name);

}  // namespace perfmill::cli
