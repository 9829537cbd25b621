#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "perfmill/bytes.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill::symbols {

enum class Artifact : std::uint8_t { binary, debug_file };

struct Download {
  std::string path;   ///< In libdebuginfod's cache; empty if there is no file.
  std::string error;  ///< As a clause. Empty if the servers merely do not have the file.
};

/// Has libdebuginfod fetch a file of the binary `name`, if the options allow it. The library is loaded only now, as it
/// brings libcurl and a TLS stack with it.
Download ask_debuginfod(Artifact artifact, Bytes build_id, std::string_view name, const SymbolOptions& options);

}  // namespace perfmill::symbols
