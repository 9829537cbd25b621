#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "perfmill/output.hpp"
#include "perfmill/recordings.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill {

struct OutputFileOptions {
  /// A file that is there already may be replaced.
  bool replace = false;
  /// What the output is made from, and so may never replace.
  std::vector<Recording> sources{};
  /// If the output has names: it may then not replace their kallsyms or vmlinux, nor any ELF file, JIT map or jitdump.
  std::optional<SymbolOptions> symbols{};
  /// Further sources, with the paths that they leave out.
  std::optional<Recordings> recordings{};
};

/// A file for an exporter's output, which appears whole or not at all. Standard output (`-`), a pipe or a device is
/// written directly.
class OutputFile {
 public:
  /// Throws Error (exists) for a file that may not be replaced, and (invalid_argument) for a part of a source.
  explicit OutputFile(const std::string& path, const OutputFileOptions& options = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// It lives as long as this does, and does not buffer.
  Output output() const;
  /// Without this, no file appears.
  void finish();

 private:
  struct Target;
  std::unique_ptr<Target> target_;
};

}  // namespace perfmill
