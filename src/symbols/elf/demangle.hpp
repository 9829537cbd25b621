#pragma once

#include <string>
#include <string_view>

namespace perfmill::symbols {

/// False for most names that demangle() would leave alone, and quick.
bool looks_mangled(std::string_view name);

/// A C++, Rust, OCaml or Java name as perf shows it. Any other comes back as it is.
std::string demangle(std::string_view name);

}  // namespace perfmill::symbols
