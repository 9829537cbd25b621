#pragma once

#include <string_view>

namespace perfmill::base {

/// What follows the last slash, or all of it if there is none.
inline std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

}  // namespace perfmill::base
