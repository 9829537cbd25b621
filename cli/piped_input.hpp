#pragma once

#include <cstdint>
#include <string>

namespace perfmill::cli {

enum class StandardInput : std::uint8_t {
  recording,
  other,     ///< A terminal, or input that is meant for another program.
  doubtful,  ///< It may have been meant to bring a recording, but has brought none.
};

/// Takes nothing from standard input. Waits a few seconds at most for an empty pipe.
StandardInput examine_standard_input();

/// Such as `-` and `/dev/stdin`.
bool names_standard_input(const std::string& path);

/// For a pipe, the path of a nameless copy of all that it brings, which lasts as long as the process. Else `path`.
std::string rereadable(const std::string& path);

}  // namespace perfmill::cli
