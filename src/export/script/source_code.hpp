#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "export/text/text.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill::script {

using exporting::Text;

/// Quotes the source files that debug information names.
class SourceCode {
 public:
  /// Adds the frame's line, unless the file cannot be read or the thread's last sample was on that line too.
  void add(std::int32_t tid, const Frame& frame, Text& out);

 private:
  using Lines = std::vector<std::string>;

  const Lines& lines_of(std::string_view path);

  std::map<std::string, Lines, std::less<>> files_;
  std::size_t bytes_kept_ = 0;
  std::unordered_map<std::int32_t, std::pair<std::string, std::uint32_t>> last_lines_;
};

}  // namespace perfmill::script
