#pragma once

#include <string>
#include <vector>

#include "options.hpp"
#include "perfmill/report.hpp"

namespace perfmill::cli {

/// `--sort`, with perf's spellings, and `--time-quantum`.
class SortOption {
 public:
  void declare(Options& options, bool offers_cache_lines);

  /// Throws UsageError unless one of the recording's events has each sample key, and lists the keys that there are.
  void check(const Recordings& recordings) const;
  /// Empty unless `--sort` names some.
  const std::vector<ReportKey>& keys() const { return keys_; }
  /// One that only `--memory` has.
  bool has_memory_key() const { return has_memory_key_ || has_cache_line_; }
  bool has_cache_line() const { return has_cache_line_; }
  void ask_for_values(ProfileOptions& options) const;

 private:
  void take(const std::string& list);

  std::vector<ReportKey> keys_;
  ProfileOptions values_;
  bool has_memory_key_ = false;
  bool has_cache_line_ = false;
};

}  // namespace perfmill::cli
