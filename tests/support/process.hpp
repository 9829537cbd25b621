#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace perfmill::test {

struct Outcome {
  int status = 0;  ///< As a shell gives it: 128 and the signal's number for a process that was killed.
  std::string out;
  std::string err;
};

/// Runs a program, looked up in PATH, to its end. Its standard input is a pipe that holds `input`.
Outcome run(const std::vector<std::string>& argv, std::string_view input = {});
Outcome run_perfmill(std::vector<std::string> arguments, std::string_view input = {});

/// The path of a program of this build, such as "perfmill".
std::string program_path(std::string_view name);

/// `text` cut at its line ends, which are dropped.
std::vector<std::string> lines_of(std::string_view text);

}  // namespace perfmill::test
