#pragma once

#include <fmt/format.h>

#include <string>

#include "base/path.hpp"

namespace perfmill::analysis {

/// Such as `postgres+0x1a2b30`, from Profile::Binary::name and Profile::Site::unnamed_start.
inline std::string name_of_unnamed(std::string_view binary, std::uint64_t start) {
  return fmt::format("{}+{:#x}", base::file_name(binary), start);
}

}  // namespace perfmill::analysis
