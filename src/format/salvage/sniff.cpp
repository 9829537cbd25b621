#include "format/salvage/sniff.hpp"

#include <algorithm>
#include <array>

namespace perfmill::format {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::size_t offset;
  std::string_view magic;
  std::string_view description;
};

constexpr std::array kSignatures{
    Signature{0, "\177ELF", "an ELF file: a program, library or core dump"},
    Signature{0, "\x17\x08\x44tracing", "a trace-cmd recording"},
    Signature{0, "\xc1\x1f\xfc\xc1", "a stream of a CTF trace"},
    Signature{0, "\xc1\xfc\x1f\xc1", "a stream of a CTF trace"},
    Signature{0, "/* CTF", "the metadata of a CTF trace"},
    Signature{0, "DTiJ", "a jitdump file"},
    Signature{0, "JiTD", "a jitdump file"},
    Signature{0, "SIMPLEPERF", "the output of `simpleperf report-sample`"},
    Signature{0, "BZh", "packed with bzip2; unpack it first"},
    Signature{0, "\x04\x22\x4d\x18", "packed with lz4; unpack it first"},
    Signature{0, "PK\x03\x04", "a zip archive; unpack it first"},
    Signature{257, "ustar", "a tar archive; unpack it first"},
    Signature{0, "version https://git-lfs", "a Git LFS pointer; fetch the real file"},
    Signature{0, "[ perf record:", "perf's own messages; was the recording made with 2>&1?"},
};

/// Whether the text has a time as `perf script` prints it, such as ` 819.433769:`.
bool has_sample_time(std::string_view text) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  for (std::size_t dot = text.find('.', 1); dot != std::string_view::npos; dot = text.find('.', dot + 1)) {
    const std::size_t end = text.find_first_not_of("0123456789", dot + 1);
    if (end != std::string_view::npos && is_digit(text[dot - 1]) && end - dot > 6 && text[end] == ':') return true;
  }
  return false;
}

std::string_view describe_text(std::string_view text) {
  if (has_sample_time(text) || text.starts_with("# ========")) {
    return "text, probably from `perf script`; give the perf.data that it was made from";
  }
  return text.starts_with('{') ? "JSON text" : "text";
}

}  // namespace

std::string describe_foreign_file(Bytes start) {
  if (start.empty()) return "empty";
  const std::string_view text = detail::as_text(start);
  for (const auto& [offset, magic, description] : kSignatures) {
    if (offset < text.size() && text.substr(offset).starts_with(magic)) return std::string(description);
  }
  if (text.find_first_not_of('\0') == std::string_view::npos) return "zeros at its start, where the header should be";
  if (std::ranges::all_of(start, is_text_byte)) return std::string(describe_text(text));
  if (text.substr(1, 2) == "\0\0"sv) return "binary data; if it is a data.N file, give its directory";
  return "binary data of an unknown kind";
}

}  // namespace perfmill::format
