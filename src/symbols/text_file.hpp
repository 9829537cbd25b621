#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace perfmill::symbols {

/// More than any list of symbols or module has. A recording may name any file, however large.
inline constexpr std::size_t kLargestWholeFile = (std::size_t{1} << 31) - 1;

/// All of a regular file, even one in /proc that claims to be empty. Nothing if it cannot be read or is too large.
std::optional<std::string> read_whole_file(const std::string& path);

/// Why the system does not open a path, such as for want of permission or descriptors. Empty if it does, or if no
/// regular file is there.
std::optional<std::string> refusal_to_open(const std::string& path);

/// The lines of a text, without a byte order mark, line ends or blanks around them.
class Lines {
 public:
  explicit Lines(std::string_view text);

  bool next(std::string_view& line);

 private:
  std::string_view rest_;
  char line_end_;
};

// These take a field, and the blanks after it, from the front of a line.
std::string_view take_word(std::string_view& line);
/// With or without `0x`.
std::optional<std::uint64_t> take_hex(std::string_view& line);

}  // namespace perfmill::symbols
