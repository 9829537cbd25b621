#pragma once

#include "symbols/image.hpp"

// The kernel and its modules as ELF files.
namespace perfmill::symbols {

/// The one that the options name, or else one with the recorded build id.
LoadedImage load_vmlinux(const Binary& kernel, const Environment& environment);
/// From debuginfod, if the options allow it.
LoadedImage download_vmlinux(const Binary& kernel, const SymbolOptions& options);
/// A `.ko` file, which may be compressed.
LoadedImage load_module_file(const Binary& module, const Environment& environment);

}  // namespace perfmill::symbols
