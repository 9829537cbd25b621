#include "symbols/jit/perf_map.hpp"

#include "symbols/text_file.hpp"

namespace perfmill::symbols {

JitCode parse_perf_map(std::string_view text) {
  JitCode code;
  code.texts.reserve(text.size());
  Lines lines(text);
  for (std::string_view line; lines.next(line);) {
    const auto start = take_hex(line);
    const auto size = take_hex(line);
    if (!start || !size || line.empty()) continue;
    code.placements.push_back({.start = *start, .size = *size, .function = code.functions.size()});
    code.functions.push_back({.name = code.add_text(line)});
  }
  return code;
}

}  // namespace perfmill::symbols
