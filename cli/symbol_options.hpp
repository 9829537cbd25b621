#pragma once

#include "options.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill::cli {

/// The options of a command that names addresses.
class SymbolFlags {
 public:
  SymbolFlags() = default;
  explicit SymbolFlags(bool inlines_unless_told) { options_.inline_frames = inlines_unless_told; }

  /// `--symfs`, `--kallsyms`, `--vmlinux`, `--debug-dir`, `--no-demangle`, `--no-inline` and `--max-stack`.
  void declare(Options& options);
  /// With what the environment says of perf's build-id cache and of debuginfod.
  SymbolOptions get() const;
  /// Whether the user has said where to take names from.
  bool names_files() const;

 private:
  SymbolOptions options_;
};

}  // namespace perfmill::cli
