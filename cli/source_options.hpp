#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "options.hpp"

namespace perfmill::cli {

/// The options that tell where source files are now.
class SourceFlags {
 public:
  void declare(Options& options);
  /// `perf annotate`'s way to do what --source-map does.
  void declare_prefix(Options& options);
  /// After declare_prefix(). Throws UsageError.
  void check(const Options& options) const;

  /// For any options with these two members. They must not outlive this.
  void fill(auto& options) const {
    options.source_directories = directories_;
    options.map_source_path = [this](const std::string& path) { return moved(path); };
  }

 private:
  void add_prefix(const std::string& text);
  std::string moved(const std::string& path) const;

  std::vector<std::string> directories_;
  std::vector<std::pair<std::string, std::string>> prefixes_;
  std::optional<std::string> root_;
  std::size_t stripped_folders_ = 0;
};

}  // namespace perfmill::cli
