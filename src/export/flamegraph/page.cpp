#include "export/flamegraph/page.hpp"

#include <zlib.h>

#include <new>
#include <vector>

namespace perfmill::exporting::flame {

std::string packed(std::string_view bytes) {
  constexpr int kLevel = 2;  // Higher ones take several times as long, and gain little on counts.
  uLongf size = compressBound(bytes.size());
  std::vector<Bytef> deflated(size);
  if (compress2(deflated.data(), &size, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size(), kLevel) != Z_OK) {
    throw std::bad_alloc();
  }

  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text((size + 2) / 3 * 4, '=');
  char* next = text.data();
  for (std::size_t at = 0; at < size; at += 3) {
    std::uint32_t group = 0;
    for (std::size_t i = 0; i < 3; ++i) group = group << 8 | (at + i < size ? deflated[at + i] : 0U);
    for (std::size_t i = 0; i < 4 && at + i <= size; ++i) *next++ = kDigits[group >> (18 - 6 * i) & 63];
  }
  return text;
}

void write_page(std::string_view data, const Output& output) {
  constexpr std::string_view kMark = "{{data}}";
  const std::string_view page = page_template();
  const std::size_t mark = page.find(kMark);
  output(page.substr(0, mark));
  output(data);
  output(page.substr(mark + kMark.size()));
}

}  // namespace perfmill::exporting::flame
