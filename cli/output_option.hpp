#pragma once

#include <optional>
#include <string>

#include "options.hpp"
#include "perfmill/recording.hpp"
#include "perfmill/repair.hpp"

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

/// `--for-perf`.
class OlderPerfOption {
 public:
  void declare(Options& options);
  const std::optional<PerfVersion>& get() const { return version_; }
  /// Tells of the option if it is not given, and perf 6.1 would need it.
  void advise(const Recording& recording) const;

 private:
  std::optional<PerfVersion> version_;
};

}  // namespace perfmill::cli
