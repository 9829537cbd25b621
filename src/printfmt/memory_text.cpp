#include "printfmt/memory_text.hpp"

#include <algorithm>

#include "printfmt/numbers.hpp"

namespace perfmill::printfmt {
namespace {

constexpr std::size_t kMaxPrefix = 64;

bool is_set(Bytes longs, std::size_t bit, Machine machine) {
  std::size_t index = bit / 8;
  if (detail::is_big_endian(machine.swapped)) index ^= machine.long_size - 1;
  return index < longs.size() && ((std::to_integer<unsigned>(longs[index]) >> (bit % 8)) & 1) != 0;
}

void print_row(Bytes row, const HexDumpStyle& style, Machine machine, std::string& out) {
  const std::size_t start = out.size();
  const std::size_t group = row.size() % style.group_size == 0 ? style.group_size : 1;
  for (std::size_t at = 0; at < row.size(); at += group) {
    if (at > 0) out += ' ';
    append_number(out, machine.load(row.data() + at, group), 16, 2 * group);
  }
  if (!style.with_ascii) return;
  out.resize(start + 2 * style.row_size + style.row_size / group + 1, ' ');
  for (const char c : detail::as_text(row)) out += c >= ' ' && c <= '~' ? c : '.';
}

}  // namespace

void print_hex(Bytes bytes, std::string_view separator, std::string& out) {
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (at > 0) out += separator;
    append_number(out, std::to_integer<unsigned>(bytes[at]), 16, 2);
  }
}

void print_array(Bytes bytes, std::size_t element_size, Machine machine, std::string& out) {
  out += '{';
  for (std::size_t at = 0; at + element_size <= bytes.size(); at += element_size) {
    if (at > 0) out += ',';
    append_0x(out, machine.load(bytes.data() + at, element_size));
  }
  out += '}';
}

void print_bitmask(Bytes longs, std::size_t bits, Machine machine, std::string& out) {
  for (std::size_t digit = (bits + 3) / 4; digit-- > 0;) {
    unsigned nibble = 0;
    for (std::size_t bit = 4 * digit; bit < std::min(4 * digit + 4, bits); ++bit) {
      if (is_set(longs, bit, machine)) nibble |= 1U << (bit % 4);
    }
    append_number(out, nibble, 16);
    if (digit > 0 && digit % 8 == 0) out += ',';
  }
}

void print_bit_list(Bytes longs, std::size_t bits, Machine machine, std::string& out) {
  const std::size_t start = out.size();
  for (std::size_t bit = 0; bit < bits; ++bit) {
    if (!is_set(longs, bit, machine)) continue;
    if (out.size() > start) out += ',';
    const std::size_t first = bit;
    while (bit + 1 < bits && is_set(longs, bit + 1, machine)) ++bit;
    append_number(out, first);
    if (bit > first) append_number(out += '-', bit);
  }
}

void print_hex_dump(Bytes bytes, HexDumpStyle style, Machine machine, std::string& out) {
  if (style.row_size != 32) style.row_size = 16;
  if (style.group_size != 2 && style.group_size != 4 && style.group_size != 8) style.group_size = 1;
  out += '\n';
  for (std::size_t at = 0; at < bytes.size(); at += style.row_size) {
    out += style.prefix.substr(0, kMaxPrefix);
    if (style.with_offsets) {
      append_number(out, at, 16, 8);
      out += ": ";
    }
    print_row(bytes.subspan(at, std::min(style.row_size, bytes.size() - at)), style, machine, out);
    out += '\n';
  }
}

}  // namespace perfmill::printfmt
