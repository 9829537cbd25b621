#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "symbols/image.hpp"

namespace perfmill::symbols {

/// The addresses of the sections of code in a relocatable file, by their index. They must be above all their sizes.
using SectionPlaces = std::map<std::size_t, std::uint64_t>;

/// Inlined functions and source lines from the DWARF of a program, a library, vmlinux or, with `places`, a module.
/// Nothing is read before it is needed. Several threads may ask at once.
class DwarfSource {
 public:
  /// It needs `file` to itself; see ElfFile::reopen(). Files that the DWARF names are looked for under `root`, in the
  /// debug directories, and beside `file` and `binary_path`.
  DwarfSource(std::unique_ptr<ElfFile> file, const SymbolOptions& options, std::string root,
              std::string binary_path = {}, SectionPlaces places = {});
  DwarfSource(const DwarfSource&) = delete;
  DwarfSource& operator=(const DwarfSource&) = delete;
  ~DwarfSource();

  /// As Image::source(), for a link-time address. Without SymbolOptions::inline_frames it is one frame with only the
  /// file and line; without SymbolOptions::source_lines frames have neither. The texts live as long as this does.
  void find(std::uint64_t address, std::vector<Frame>& frames) const;
  /// As Image::shortfall(), with the frames that find() gave for the address.
  const Shortfall* shortfall(std::uint64_t address, std::span<const Frame> frames) const;

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

}  // namespace perfmill::symbols
