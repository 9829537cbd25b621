#pragma once

#include <string>

#include "format/framing/input.hpp"

namespace perfmill::format::raw_trace {

bool is_raw_trace(const std::string& directory);

/// Opens what `convert --to-ctf --raw` wrote, by putting its records back in file order in a temporary file.
void open(Input& input, const std::string& directory);

}  // namespace perfmill::format::raw_trace
