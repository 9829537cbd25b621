#pragma once

#include <cstdint>
#include <string_view>

#include "base/path.hpp"

namespace perfmill::base {

/// The interpreters and virtual machines that can name their generated code.
enum class Runtime : std::uint8_t { none, python, java, node, dotnet };

/// The runtime that the binary is a part of.
inline Runtime runtime_of(std::string_view path) {
  const std::string_view name = file_name(path);
  if (name == "python" || name.starts_with("python3") || name.starts_with("libpython3") ||
      path.find("/lib-dynload/") != std::string_view::npos)
    return Runtime::python;
  for (const std::string_view part : {"java", "libjvm.so", "libjli.so", "libjava.so", "libnio.so", "libnet.so"}) {
    if (name == part) return Runtime::java;
  }
  if (name == "node" || name == "nodejs" || name.starts_with("libnode.so")) return Runtime::node;
  if (name == "dotnet" || name == "libcoreclr.so" || name.starts_with("libSystem.")) return Runtime::dotnet;
  return Runtime::none;
}

}  // namespace perfmill::base
