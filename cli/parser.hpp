#pragma once

#include <span>
#include <string>
#include <vector>

#include "options.hpp"

namespace perfmill::cli {

struct Parsed {
  bool wants_help = false;
  /// The arguments that no option or operand could take. If there are any, the options are not filled in.
  std::vector<std::string> unexpected;
};

/// Gives each option its values. Throws UsageError. It keeps CLI11, which is slow to compile, in one file.
Parsed parse_options(std::span<const char* const> arguments, Options& options);

}  // namespace perfmill::cli
