#include "printfmt/pointee.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "printfmt/memory_text.hpp"
#include "printfmt/numbers.hpp"

namespace perfmill::printfmt {
namespace {

/// How each extension starts, and the letters that may follow.
constexpr auto kExtensions = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"I4", "hnbl"},
    {"i4", "hnbl"},
    {"I6", "c"},
    {"i6", ""},
    {"IS", "pfschnbl"},
    {"iS", "pfschnbl"},
    {"M", "FR"},
    {"m", "R"},
    {"U", "bBlL"},
    {"h", "CDN"},
    {"b", "l"},
});

// Linux's values, whatever the host's are.
constexpr std::uint64_t kInet = 2;
constexpr std::uint64_t kInet6 = 10;
constexpr Machine kNetwork{.swapped = std::endian::native == std::endian::little};

bool has(std::string_view extension, char letter) { return extension.find(letter, 1) != std::string_view::npos; }

template <std::size_t kSize>
std::array<std::byte, kSize> copy_of(Bytes bytes, bool reversed) {
  std::array<std::byte, kSize> copy{};
  std::copy_n(bytes.begin(), kSize, copy.begin());
  if (reversed) std::reverse(copy.begin(), copy.end());
  return copy;
}

bool print_mac(std::string_view extension, Bytes bytes, std::string& out) {
  if (bytes.size() < 6) return false;
  const std::string_view separator = has(extension, 'F') ? "-" : ":";
  print_hex(copy_of<6>(bytes, has(extension, 'R')), extension[0] == 'm' ? "" : separator, out);
  return true;
}

bool print_uuid(std::string_view extension, Bytes bytes, std::string& out) {
  if (bytes.size() < 16) return false;
  const bool is_little = has(extension, 'l') || has(extension, 'L');
  const std::size_t start = out.size();
  print_hex(copy_of<4>(bytes, is_little), "", out);
  print_hex(copy_of<2>(bytes.subspan(4), is_little), "", out += '-');
  print_hex(copy_of<2>(bytes.subspan(6), is_little), "", out += '-');
  print_hex(bytes.subspan(8, 2), "", out += '-');
  print_hex(bytes.subspan(10, 6), "", out += '-');
  if (has(extension, 'B') || has(extension, 'L')) raise_hex_digits(out, start);
  return true;
}

bool print_ipv4(std::string_view extension, Bytes bytes, Machine machine, std::string& out) {
  if (bytes.size() < 4) return false;
  const bool reversed = has(extension, 'l') || (has(extension, 'h') && !detail::is_big_endian(machine.swapped));
  for (const std::byte part : copy_of<4>(bytes, reversed)) {
    append_number(out, std::to_integer<unsigned>(part), 10, extension[0] == 'i' ? 3 : 1);
    out += '.';
  }
  out.pop_back();
  return true;
}

/// RFC 5952, with the IPv4 ending of mapped and ISATAP addresses.
void print_short_ipv6(Bytes bytes, std::string& out) {
  const auto group = [&](std::size_t index) { return kNetwork.load(bytes.data() + 2 * index, 2); };
  const bool is_mapped = kNetwork.load(bytes.data(), 8) == 0 && group(4) == 0 && group(5) == 0xffff;
  const bool is_isatap = (group(4) | 0x200) == 0x200 && group(5) == 0x5efe;
  const std::size_t groups = is_mapped || is_isatap ? 6 : 8;
  std::size_t gap = groups;
  std::size_t gap_size = 1;
  for (std::size_t index = 0, zeros = 0; index < groups; ++index) {
    zeros = group(index) == 0 ? zeros + 1 : 0;
    if (zeros <= gap_size) continue;
    gap_size = zeros;
    gap = index + 1 - zeros;
  }
  for (std::size_t index = 0; index < groups; ++index) {
    if (index == gap) {
      out += "::";
      index += gap_size - 1;
      continue;
    }
    if (index > 0 && index != gap + gap_size) out += ':';
    append_number(out, group(index), 16);
  }
  if (groups == 6) print_ipv4("I4", bytes.subspan(12), kNetwork, out += ':');
}

bool print_ipv6(std::string_view extension, Bytes bytes, std::string& out) {
  if (bytes.size() < 16) return false;
  if (extension[0] == 'I' && has(extension, 'c')) {
    print_short_ipv6(bytes, out);
    return true;
  }
  for (std::size_t at = 0; at < 16; at += 2) {
    if (at > 0 && extension[0] == 'I') out += ':';
    print_hex(bytes.subspan(at, 2), "", out);
  }
  return true;
}

bool print_socket_address(std::string_view extension, Bytes bytes, Machine machine, std::string& out) {
  if (bytes.size() < 8) return false;
  const std::uint64_t family = machine.load(bytes.data(), 2);
  const bool with_port = has(extension, 'p');
  if (family == kInet) {
    print_ipv4(extension, bytes.subspan(4), machine, out);
  } else if (family == kInet6) {
    if (with_port) out += '[';
    if (!print_ipv6(extension, bytes.subspan(8), out)) return false;
    if (with_port) out += ']';
  } else {
    return true;
  }
  if (with_port) append_number(out += ':', kNetwork.load(bytes.data() + 2, 2));
  return true;
}

bool print_buffer(std::string_view extension, Bytes bytes, std::size_t size, std::string& out) {
  if (size > bytes.size()) return false;
  std::string_view separator = " ";
  if (has(extension, 'C')) separator = ":";
  if (has(extension, 'D')) separator = "-";
  if (has(extension, 'N')) separator = "";
  print_hex(bytes.first(size), separator, out);
  return true;
}

}  // namespace

std::size_t pointee_extension_size(std::string_view after_p) {
  for (const auto& [start, letters] : kExtensions) {
    if (after_p.starts_with(start)) return std::min(after_p.find_first_not_of(letters, start.size()), after_p.size());
  }
  return 0;
}

bool print_pointee(std::string_view extension, Bytes bytes, std::optional<std::size_t> count, Machine machine,
                   std::string& out) {
  switch (extension[0]) {
    case 'M':
    case 'm':
      return print_mac(extension, bytes, out);
    case 'U':
      return print_uuid(extension, bytes, out);
    case 'h':
      return print_buffer(extension, bytes, count.value_or(1), out);
    case 'b':
      if (count.value_or(0) > 8 * bytes.size()) return false;
      (has(extension, 'l') ? print_bit_list : print_bitmask)(bytes, count.value_or(0), machine, out);
      return true;
    default:
      if (extension[1] == 'S') return print_socket_address(extension, bytes, machine, out);
      return extension[1] == '4' ? print_ipv4(extension, bytes, machine, out) : print_ipv6(extension, bytes, out);
  }
}

}  // namespace perfmill::printfmt
