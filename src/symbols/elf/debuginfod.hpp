#pragma once

#include <cstdint>
#include <string>

#include "perfmill/bytes.hpp"

namespace perfmill::symbols {

enum class Artifact : std::uint8_t { binary, debug_file };

/// Has libdebuginfod download the file into its cache, and gives the path there. Empty if no server has it, or if
/// the library is not installed: it is loaded only now, as it brings libcurl and a TLS stack with it.
std::string ask_debuginfod(Artifact artifact, Bytes build_id);

}  // namespace perfmill::symbols
