#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "perfmill/named_samples.hpp"
#include "perfmill/repair.hpp"

namespace perfmill {

inline constexpr std::size_t kPackedStackDepth = 1024;

struct PackOptions {
  Selection selection{};
  /// Inlined functions and lines are packed whatever it says, and `max_stack` is at least kPackedStackDepth.
  SymbolOptions symbols{};
  /// Adds the instructions and source lines of the sampled functions. A recording that has them keeps them.
  bool code = false;
  /// These two are as in AnnotateOptions.
  std::function<std::string(const std::string&)> map_source_path{};
  std::vector<std::string> source_directories{};
  std::optional<PerfVersion> for_perf{};  ///< As in RepairOptions.
  WriteOptions write{.compression_level = 3};
  unsigned threads = 0;  ///< 0 chooses by the number of CPUs. The file is the same for any number.
};

/// `symbols` tells which binaries could not be named, and which stacks ended early.
struct PackSummary : PassSummary {
  RewriteSummary written;
  std::uint64_t binaries = 0;                ///< Those that have names in the file.
  std::uint64_t addresses = 0;               ///< In them.
  std::uint64_t functions = 0;               ///< Those that have their instructions in the file.
  std::vector<std::string> missing_sources;  ///< The source files of sampled lines that were not found.
};

/// Writes a perf.data that needs no other file: it has the names of its addresses, and callchains in the place of stack
/// dumps. It may make several passes, so a pipe must be opened with OpenOptions::spool.
PackSummary pack(const Recording& recording, const std::string& path, const PackOptions& options = {});

}  // namespace perfmill
