#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "symbols/elf/elf_file.hpp"
#include "symbols/stack/unwind_table.hpp"

namespace perfmill::analysis {

/// What a binary's file tells of its code without its names. All places are file offsets. For one thread.
class CodeFile {
 public:
  /// The file must outlive it.
  explicit CodeFile(const symbols::ElfFile& file) : file_(file), bytes_(file.bytes()) {}

  /// Both are empty outside the executable segments.
  std::optional<std::uint64_t> address_of(std::uint64_t offset) const;
  std::optional<std::uint64_t> offset_of(std::uint64_t address) const;
  /// Of the first executable segment.
  std::uint64_t first_address() const;

  /// False if the instructions from `begin` miss `end`, or if a jump, call or return comes first. What cannot be
  /// decoded is given the benefit of the doubt. Asking in sorted order saves decoding.
  bool can_run_straight(std::uint64_t begin, std::uint64_t end);
  /// Whether a branch comes from another function. Asking in the order of `to` saves searching.
  bool enters_function(std::uint64_t from, std::uint64_t to);

 private:
  enum class Flow : std::uint8_t { goes_on, jumps, calls_or_returns, unknown };
  struct Step {
    Flow flow = Flow::unknown;
    unsigned size = 0;
  };

  Step step_at(std::uint64_t offset) const;
  Step x86_step(Bytes code) const;
  static Step arm64_step(Bytes code);

  const symbols::ElfFile& file_;
  Bytes bytes_;
  std::optional<symbols::UnwindTable> unwind_table_;
  std::optional<symbols::FrameEntry> function_;  ///< The last that was found.
  std::vector<std::uint64_t> walk_;  ///< The instructions of the last stretch that was found to run straight.
};

}  // namespace perfmill::analysis
