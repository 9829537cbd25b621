#pragma once

#include <unistd.h>

#include "symbols/image.hpp"

// The kernel and its modules as ELF files.
namespace perfmill::symbols {

/// A directory that may not be looked into says nothing of any file in it.
inline bool is_in_sight(const std::string& path) { return ::access(path.c_str(), F_OK) == 0; }

/// Empty unless a debug file was refused.
inline std::optional<Shortfall> lack_of_dwarf(const std::string& refusal) {
  if (refusal.empty()) return std::nullopt;
  return Shortfall{.reason = "it has no inlined functions or lines, as no debug file could be used: " + refusal};
}

/// The one that the options name, or else one with the recorded build id. If that search fails, the status is
/// `missing`, and the reason tells of the first file that was refused, if any.
LoadedImage load_vmlinux(const Binary& kernel, const Environment& environment);
/// From debuginfod, if the options allow it.
LoadedImage download_vmlinux(const Binary& kernel, const SymbolOptions& options);
/// A `.ko` file, which may be compressed.
LoadedImage load_module_file(const Binary& module, const Environment& environment);

}  // namespace perfmill::symbols
