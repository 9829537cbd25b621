#pragma once

#include <optional>
#include <string>

#include "options.hpp"
#include "perfmill/recording.hpp"
#include "perfmill/writer.hpp"

namespace perfmill::cli {

/// Declares `-o` and `-f`, for the commands that write a recording.
class OutputOption {
 public:
  void declare(Options& options);

  /// Throws UsageError if there is none, or if it is a terminal.
  const std::string& path() const;
  WriteOptions options() const;
  /// Tells what was written, and what had to be changed.
  void report(const RewriteSummary& summary) const;

 private:
  std::optional<std::string> path_;
  bool replace_ = false;
};

}  // namespace perfmill::cli
