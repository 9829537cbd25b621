#pragma once

#include <string>

#include "perfmill/recording.hpp"

namespace perfmill::exporting {

/// Throws Error (invalid_argument) if writing to `output` would change the recording: if it is one of its files under
/// any name, or lies in its directory.
void refuse_to_overwrite(const Recording& recording, const std::string& output);

}  // namespace perfmill::exporting
