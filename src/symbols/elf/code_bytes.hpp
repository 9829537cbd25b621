#pragma once

#include "symbols/image.hpp"

namespace perfmill::symbols {

/// Gives `code` the file's bytes from `code.start` on, as far as their section goes; or else a remark. They are in
/// `section` if the file is relocatable. `symbols` has the function's symbol, which tells ARM code from Thumb.
void read_code(const ElfFile& file, std::uint64_t size, FunctionCode& code, const ElfFile* symbols = nullptr,
               const ElfSection* section = nullptr);

}  // namespace perfmill::symbols
