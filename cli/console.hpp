#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace perfmill::cli {

/// Writes results to standard output. Throws Error if it cannot.
void print(std::string_view text);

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

}  // namespace perfmill::cli
