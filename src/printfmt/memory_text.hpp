#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "printfmt/types.hpp"

// The forms in which the kernel prints a run of bytes.
namespace perfmill::printfmt {

void print_hex(Bytes bytes, std::string_view separator, std::string& out);

/// `element_size` is 1, 2, 4 or 8.
void print_array(Bytes bytes, std::size_t element_size, Machine machine, std::string& out);

/// The first `bits` of an array of longs, as in `00000001,000000ff`.
void print_bitmask(Bytes longs, std::size_t bits, Machine machine, std::string& out);

/// The same as in `0-7,32`.
void print_bit_list(Bytes longs, std::size_t bits, Machine machine, std::string& out);

struct HexDumpStyle {
  std::string_view prefix;
  bool with_offsets = false;
  std::size_t row_size = 16;
  std::size_t group_size = 1;
  bool with_ascii = false;
};

void print_hex_dump(Bytes bytes, HexDumpStyle style, Machine machine, std::string& out);

}  // namespace perfmill::printfmt
