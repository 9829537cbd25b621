#include "symbols/text_file.hpp"

#include <array>
#include <cerrno>
#include <system_error>

#include "perfmill/error.hpp"
#include "symbols/elf/elf_file.hpp"

namespace perfmill::symbols {
namespace {

constexpr std::uint8_t kNoDigit = 16;

constexpr auto kHexDigits = [] {
  std::array<std::uint8_t, 256> values{};
  values.fill(kNoDigit);
  for (std::uint8_t value = 0; value < 16; ++value) {
    values[static_cast<unsigned char>("0123456789abcdef"[value])] = value;
    values[static_cast<unsigned char>("0123456789ABCDEF"[value])] = value;
  }
  return values;
}();

bool is_blank(char character) { return static_cast<unsigned char>(character) <= ' '; }

void skip_blanks(std::string_view& text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
}

}  // namespace

std::optional<std::string> read_whole_file(const std::string& path) try {
  constexpr std::size_t kSpare = 4096;  // Reading less than was asked for shows the end.
  const io::File file = open_regular(path);
  if (!file.is_open()) return std::nullopt;
  std::string text;
  for (std::uint64_t room = file.size().value_or(0) + kSpare; room <= kLargestWholeFile; room *= 2) {
    const std::size_t known = text.size();
    text.resize(room);
    text.resize(known + file.read_at(known, std::as_writable_bytes(std::span(text)).subspan(known)));
    if (text.size() < room) return text;
  }
  return std::nullopt;
} catch (const Error&) {
  return std::nullopt;
}

std::optional<std::string> refusal_to_open(const std::string& path) {
  errno = 0;
  if (open_regular(path).is_open() || errno == 0 || errno == ENOENT || errno == ENOTDIR) return std::nullopt;
  return std::generic_category().message(errno);
}

Lines::Lines(std::string_view text) : rest_(text), line_end_(text.find('\n') != std::string_view::npos ? '\n' : '\r') {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (rest_.starts_with(kByteOrderMark)) rest_.remove_prefix(kByteOrderMark.size());
}

bool Lines::next(std::string_view& line) {
  skip_blanks(rest_);
  if (rest_.empty()) return false;
  line = rest_.substr(0, rest_.find(line_end_));
  rest_.remove_prefix(line.size());
  while (is_blank(line.back())) line.remove_suffix(1);
  return true;
}

std::string_view take_word(std::string_view& line) {
  std::size_t size = 0;
  while (size < line.size() && !is_blank(line[size])) ++size;
  const std::string_view word = line.substr(0, size);
  line.remove_prefix(size);
  skip_blanks(line);
  return word;
}

std::optional<std::uint64_t> take_hex(std::string_view& line) {
  if (line.starts_with("0x") || line.starts_with("0X")) line.remove_prefix(2);
  std::uint64_t value = 0;
  std::size_t size = 0;
  for (; size < line.size(); ++size) {
    const std::uint8_t digit = kHexDigits[static_cast<unsigned char>(line[size])];
    if (digit == kNoDigit) break;
    if (value >> 60 != 0) return std::nullopt;
    value = value << 4 | digit;
  }
  if (size == 0 || (size < line.size() && !is_blank(line[size]))) return std::nullopt;
  line.remove_prefix(size);
  skip_blanks(line);
  return value;
}

}  // namespace perfmill::symbols
