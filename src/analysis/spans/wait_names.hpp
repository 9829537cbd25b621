#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "perfmill/symbols.hpp"

namespace perfmill::analysis {

/// What a stack tells of a wait.
struct WaitName {
  /// The innermost function that is neither the kernel's nor a library's means of waiting. For a thread of the kernel,
  /// the innermost one outside the scheduler.
  std::string_view function;
  std::string_view reason;  ///< As Span::detail has it for `blocked`.
  bool is_idle = false;
  std::size_t depth = 0;  ///< Of the address that has `function`.
  std::size_t frame = 0;  ///< Among that address's frames.
};

/// Reads the stacks of one pass, and remembers what each site stands for.
class WaitNames {
 public:
  WaitName of(const SiteStack& stack);

 private:
  struct Known {
    bool is_known = false;
    bool is_means = false;      ///< All of its frames only wait on behalf of their callers.
    std::string_view function;  ///< Otherwise the innermost that does not.
    std::size_t frame = 0;
    std::uint8_t clue = 0;  ///< The strongest that its frames give; see kClues.
  };

  const Known& know(const Site& site);

  std::vector<Known> known_;  ///< By site.
  std::deque<std::string> made_names_;
};

}  // namespace perfmill::analysis
