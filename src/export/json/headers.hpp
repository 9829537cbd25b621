#pragma once

#include <string>

#include "perfmill/recording.hpp"

namespace perfmill::json {

/// The object `headers`, on one line.
std::string headers_text(const Recording& recording);

}  // namespace perfmill::json
