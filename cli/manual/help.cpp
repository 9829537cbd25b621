#include <algorithm>
#include <utility>

#include "../words.hpp"
#include "manual.hpp"

namespace perfmill::cli {
namespace {

constexpr std::size_t kWidth = 100;

/// A term, and beside it a text that is wrapped to its column.
std::string entry(const std::string& term, std::size_t column, std::string_view text) {
  std::string out;
  std::string line = "  " + term;
  if (line.size() + 2 > column) out = std::exchange(line, "") + "\n";
  for (const std::string& word : split(text, ' ')) {
    if (line.size() + 1 + word.size() > kWidth) out += std::exchange(line, "") + "\n";
    line.resize(std::max(line.size() + 1, column), ' ');
    line += word;
  }
  return out + line + "\n";
}

std::string section(const std::string& title, const std::vector<const Option*>& options) {
  constexpr std::size_t kColumn = 30;
  std::string out = options.empty() ? "" : "\n" + title + ":\n";
  for (const Option* const option : options) {
    out += entry(join(option->names(), ", ") + (option->what.empty() ? "" : " " + option->what), kColumn, option->help);
  }
  return out;
}

}  // namespace

std::string overview(std::span<const CommandPage> pages) {
  constexpr std::size_t kColumn = 15;
  std::string out = "perfmill: " + std::string(kPurpose) + "\n\nUsage: perfmill COMMAND [OPTION...] [FILE]\n";
  out += "\nCommands:\n";
  for (const CommandPage& page : pages) out += entry(page.about.name, kColumn, page.about.summary);
  out += "\nInstead of a command:\n";
  out += entry("--help [COMMAND]", kColumn + 12, "Show this, or a command's options and an example");
  out += entry("--version", kColumn + 12, "Show the version");
  out +=
      entry("--generate " + join(generated_kinds(), "|"), kColumn + 12, "Print the man page, or a shell's completion");
  out += "\nExit status:\n";
  for (unsigned status = 0; const std::string_view meaning : kStatusMeanings) {
    out += entry(std::to_string(status++), 5, meaning);
  }
  return out + "\nExample:\n  perfmill report perf.data\n";
}

std::string help(const CommandPage& page) {
  const Command::About& about = page.about;
  std::string out = about.summary + "\n\nUsage: perfmill " + about.name + " [OPTION...] " + about.operands + "\n";
  out += section("Options", page.offered_under(""));
  for (const std::string& heading : page.shared_headings()) out += section(heading, page.offered_under(heading));
  return out + "\nExample:\n  " + about.example + "\n";
}

}  // namespace perfmill::cli
