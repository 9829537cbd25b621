#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace perfmill::test {

/// An instruction that ran, as the kernel's list of mappings and objdump tell of it.
struct Step {
  std::uint64_t address = 0;  ///< In the process.
  std::string binary;         ///< The file's name.
  std::uint64_t linked = 0;
  std::uint64_t file_offset = 0;
  std::string function;
  bool is_taken_branch = false;
};

/// Runs an x86-64 program of the directory one instruction at a time, from its first `int3` to its second. That stands
/// in for the hardware that records branches. It may only run code of the directory's files meanwhile.
class SteppedProgram {
 public:
  SteppedProgram(const TempDir& directory, const std::string& name);

  /// A recording in which each branch is once, in stacks of `depth`. Every fifth is mispredicted.
  std::string recording(std::size_t depth) const;

  std::vector<Step> steps;
  /// The indexes of the steps that are taken branches. The next step is the target.
  std::vector<std::size_t> branches;

  static bool is_mispredicted(std::size_t branch) { return branch % 5 == 0; }

 private:
  struct Map {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::uint64_t offset = 0;
    std::string path;
  };

  void read_maps(int pid, const TempDir& directory);
  void describe(const Map& map);

  std::vector<Map> maps_;
};

}  // namespace perfmill::test
