#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace perfmill::analysis {

using NamesByNumber = std::map<std::int64_t, std::string_view>;

/// The ABIs of an architecture's 64-bit and 32-bit processes, as syscall_names() takes them; empty if unknown.
struct SyscallAbis {
  std::string_view wide;
  std::string_view narrow;
};

/// `machine` is as from `uname -m`.
SyscallAbis syscall_abis(std::string_view machine);
/// Empty for an unknown ABI. The numbers of `x32` lack the bit that marks them.
NamesByNumber syscall_names(std::string_view abi);

/// Names the errors of the recorded machine, whose numbers need not be this one's.
class ErrorNames {
 public:
  explicit ErrorNames(std::string_view machine) : has_common_numbers_(!syscall_abis(machine).wide.empty()) {}

  /// For what a function of the kernel returned: empty for success, and else such as `ENOENT` or `errno_999`.
  std::string_view of(std::int64_t result) { return result < 0 && result >= -kLastError ? name(-result) : ""; }

 private:
  static constexpr std::int64_t kLastError = 4095;

  std::string_view name(std::int64_t number);

  bool has_common_numbers_;
  std::map<std::int64_t, std::string> met_;
};

}  // namespace perfmill::analysis
