#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace perfmill::symbols {

// What is running here now. Times are in seconds since 1970.

std::string host_name();
std::int64_t boot_time();

struct LiveProcess {
  std::int64_t started_at = 0;
  std::string own_pid;  ///< As the process itself sees it, in its namespace.
};

std::optional<LiveProcess> live_process(std::int32_t pid);

/// The kernel of the machine that is reading.
struct RunningKernel {
  std::string root;  ///< What comes before `/proc` and `/sys`.
  std::string host;
  std::string release;
  std::int64_t booted_at = 0;  ///< In seconds since 1970.

  static RunningKernel here();

  // These are empty if the kernel does not tell.
  std::vector<std::byte> build_id() const;
  /// Of a loaded module, such as `[ext4]`.
  std::vector<std::byte> build_id(std::string_view module) const;
};

}  // namespace perfmill::symbols
