#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace perfmill::symbols {

/// A name in Rust's older scheme, without its hash; nothing for any other name. libiberty can read these too, but
/// gives up at the first letter that is not ASCII.
std::optional<std::string> demangle_legacy_rust(std::string_view name);

}  // namespace perfmill::symbols
