#pragma once

#include <string>
#include <string_view>

namespace perfmill::symbols {

/// False for most names that demangle_java() would leave alone, and quick.
inline bool looks_like_java(std::string_view name) {
  return name.starts_with('L') && name.find(';') != std::string_view::npos;
}

/// `Lpack/Type;run([IJ)V`, which is how a JVMTI agent names a method, is `pack.Type.run(int[], long)`. Any other name
/// comes back as it is.
std::string demangle_java(std::string_view name);

}  // namespace perfmill::symbols
