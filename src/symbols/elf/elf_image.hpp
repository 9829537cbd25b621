#pragma once

#include <memory>
#include <string>

#include "symbols/image.hpp"

namespace perfmill::symbols {

/// The files of one build. One of them may be null.
struct ElfFiles {
  std::unique_ptr<ElfFile> binary;
  std::unique_ptr<ElfFile> debug;
  std::string root;     ///< Under which the paths that they name are found.
  std::string refusal;  ///< As DebugFile's, or else debuginfod's error for the binary.
};

/// The last resort for a binary with a recorded build id.
void download_binary(ElfFiles& files, const Binary& recorded, const SymbolOptions& options);

/// Adds the debug file to a binary that lacks DWARF, or that was not found itself.
void complete(ElfFiles& files, const Binary& recorded, const SymbolOptions& options);

/// Adds the refusal to the reason why nothing was loaded.
LoadedImage with_refusal(LoadedImage failure, const ElfFiles& files);

/// The image of a program, a library or the vdso: `ok` or `stripped`; or none, if a file changed meanwhile.
LoadedImage make_elf_image(ElfFiles files, const SymbolOptions& options);

}  // namespace perfmill::symbols
