#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "export/script/source_code.hpp"

namespace perfmill::script {

/// What a line may owe to the lines before it. Lines that use it are made one after the other, not in parallel.
struct History {
  std::uint64_t time_base = 0;
  std::size_t data_source_width = 0;
  std::unordered_map<std::uint64_t, std::string> cgroups;
  SourceCode source_code;
};

}  // namespace perfmill::script
