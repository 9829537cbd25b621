#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "../command.hpp"

namespace perfmill::cli {

/// All that there is to say of a command.
struct CommandPage {
  Command::About about;
  Options options;

  /// Those that a user may give: no operands, and none that is refused.
  std::vector<const Option*> offered() const;
  std::vector<const Option*> offered_under(std::string_view heading) const;
  std::vector<std::string> option_names() const;
  /// Those that other commands have too, in the order of their first option.
  std::vector<std::string> shared_headings() const;
};

inline constexpr std::string_view kPurpose =
    "read Linux perf.data recordings, and turn them into traces, text, profiles and tables";
/// By their number.
inline constexpr std::array<std::string_view, 5> kStatusMeanings{
    "Done. Lost samples are a warning, not damage.",
    "It could not be done. Nothing half-written is left.",
    "Wrong usage.",
    "Done, but the recording is unfinished or damaged. The output holds all that was readable.",
    "doctor --check has a finding, or diff --check a regression.",
};

/// What `--generate` takes.
inline std::vector<std::string> generated_kinds() { return {"man", "bash", "zsh"}; }

std::string overview(std::span<const CommandPage> pages);
std::string help(const CommandPage& page);
std::string man_page(std::span<const CommandPage> pages);
std::string bash_completion(std::span<const CommandPage> pages);
std::string zsh_completion(std::span<const CommandPage> pages);

}  // namespace perfmill::cli
