#pragma once

#include <bit>
#include <string_view>
#include <vector>

#include "format/cursor.hpp"

// The envelope of the section PERFMILL_NAMES: a version and a checksum. What it holds is for `src/symbols` to read.
namespace perfmill::format {

/// Throws Error if the section is damaged, or of a later version.
void check_packed_names(Cursor cursor);
/// The contents of a section that has passed that check.
std::string_view contents_of_packed_names(Bytes section);
std::vector<std::byte> encode_packed_names(std::string_view contents, std::endian order);

}  // namespace perfmill::format
