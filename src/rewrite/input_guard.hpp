#pragma once

#include <string>

#include "perfmill/recording.hpp"

namespace perfmill::rewrite {

/// Throws Error (invalid_argument) if `output` is one of the recording's files, under any name, or in its directory.
void refuse_to_overwrite(const Recording& recording, const std::string& output);

/// Throws Error (invalid_argument) if the recording is a raw CTF trace, and `directory` is that trace or lies in it.
void refuse_to_replace(const Recording& recording, const std::string& directory);

}  // namespace perfmill::rewrite
