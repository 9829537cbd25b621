#pragma once

#include "symbols/packed/tables.hpp"

// The stored form of the packed tables: Protocol Buffers, with a packed field of differences for each column.
namespace perfmill::symbols::packed {

std::string encode(const Contents& contents);
/// These two compress.
std::string encode(const Sites& sites);
std::string encode(const Code& code);

// These throw Error (damaged) unless all that the tables refer to is there.
Contents decode_contents(std::string_view stored);
/// The texts are views into `buffer`.
Sites decode_sites(std::string_view stored, std::string& buffer);
Code decode_code(std::string_view stored, std::string& buffer);

}  // namespace perfmill::symbols::packed
