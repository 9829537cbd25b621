#pragma once

#include <string>

#include "perfmill/recordings.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill::rewrite {

/// Throws Error (invalid_argument) if `output` is one of the recording's files, under any name, or in its directory.
void refuse_to_overwrite(const Recording& recording, const std::string& output);
void refuse_to_overwrite(const Recordings& recordings, const std::string& output);

/// The same for the files that names are read from.
void refuse_to_overwrite(const SymbolOptions& symbols, const std::string& output);

/// Throws Error (invalid_argument) if `directory` is, or lies in, the recording's raw CTF trace or what it borrows
/// from.
void refuse_to_replace(const Recording& recording, const std::string& directory);

}  // namespace perfmill::rewrite
