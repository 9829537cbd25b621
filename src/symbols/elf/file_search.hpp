#pragma once

#include <memory>
#include <string>
#include <vector>

#include "perfmill/bytes.hpp"
#include "perfmill/symbols.hpp"
#include "symbols/elf/elf_file.hpp"

namespace perfmill::symbols {

/// Where files of this build may be: perf's cache, the debug directories, and `/usr/lib/debug` under `root`, which
/// is the recording machine's (`symfs`, a container's, or empty for this one's). Binaries come before debug files.
std::vector<std::string> paths_by_build_id(Bytes build_id, const std::string& root, const SymbolOptions& options);

/// Where the debug directories may have the file that was recorded as `path`, or its debug file.
std::vector<std::string> paths_in_debug_directories(const std::string& path, const SymbolOptions& options);

/// The first of `paths` that is of this build and holds its code; null if none is.
std::unique_ptr<ElfFile> first_binary(const std::vector<std::string>& paths, Bytes build_id);

/// What tells the debug file of a binary.
struct DebugFileQuery {
  Bytes build_id;
  std::string path;                 ///< As recorded; may be empty.
  const ElfFile* binary = nullptr;  ///< For its debug link, if it was found.
  std::string root;
};

struct DebugFile {
  std::unique_ptr<ElfFile> file;
  /// Why the first file that was found was not used, and how debuginfod failed, as a clause. Empty if `file` has DWARF.
  std::string refusal;

  void refuse(const std::string& clause) {
    if (refusal.empty()) refusal = clause;
  }
};

/// Null unless it can be opened. If a file is there, `search` learns why not.
std::unique_ptr<ElfFile> open_candidate(const std::string& path, DebugFile& search);

/// The first file of that build with DWARF, or else with a symbol table. Asks debuginfod last.
DebugFile find_debug_file(const DebugFileQuery& query, const SymbolOptions& options);

/// The file into which dwz moved what several debug files share. Without it there is a refusal, unless `debug_file`
/// names none.
DebugFile find_shared_debug_file(const ElfFile& debug_file, const std::string& root, const SymbolOptions& options);

/// The symbols that a stripped binary keeps compressed in `.gnu_debugdata`; null if it has none.
std::unique_ptr<ElfFile> open_mini_debug_info(const ElfFile& binary);

}  // namespace perfmill::symbols
