#pragma once

#include <string_view>

namespace perfmill::base {

/// The part of the path after its last slash.
inline std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace perfmill::base
