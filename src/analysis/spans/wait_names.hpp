#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "perfmill/symbols.hpp"

namespace perfmill::analysis {

/// How well a frame tells where a thread was. A stack is named by the innermost of its best frames.
enum class Standing : std::uint8_t {
  scheduler,  ///< Also the kernel's unnamed code.
  kernel,
  means,    ///< It only waits on behalf of its callers, as the C library does.
  runtime,  ///< An interpreter, a virtual machine, or Go's scheduler.
  library,  ///< The standard library of such a runtime's language.
  program,
};

/// Of a frame outside the kernel. `file` is its source file, if that is known.
Standing standing_of(std::string_view function, std::string_view file, BinaryKind kind, std::string_view binary);
Standing standing_in_kernel(std::string_view function);

/// What a stack tells of a wait.
struct WaitName {
  /// See Standing.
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
    Standing standing{};        ///< The best of its frames.
    std::string_view function;  ///< Of the innermost such frame.
    std::size_t frame = 0;
    std::uint8_t clue = 0;  ///< The strongest that its frames give; see kClues.
  };

  const Known& know(const Site& site);

  std::vector<Known> known_;  ///< By site.
  std::deque<std::string> made_names_;
};

}  // namespace perfmill::analysis
