#pragma once

#include <map>

#include "perfmill/annotate.hpp"
#include "symbols/image.hpp"

namespace perfmill::analysis {

/// Finds and reads the source files that debug information names.
class SourceFiles {
 public:
  /// The options must outlive it. Throws Error (io) for a source directory that is none.
  explicit SourceFiles(const AnnotateOptions& options);

  /// Fills in all but the path of each file, and the texts of the lines. Text that came with the code beats any file.
  void quote(const symbols::FunctionCode& code, Annotation& annotation);

 private:
  void locate(std::optional<std::int64_t> built_at, Annotation::File& file) const;
  /// Null if it cannot be read. It lasts until the next call.
  const std::vector<std::string>* lines_of(const std::string& path);

  const AnnotateOptions& options_;
  std::map<std::string, std::vector<std::string>> texts_;
  std::size_t bytes_kept_ = 0;
};

}  // namespace perfmill::analysis
