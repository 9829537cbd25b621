#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace perfmill::symbols {

// What is running here now. Times are in seconds since 1970.

std::string host_name();
std::int64_t boot_time();

struct LiveProcess {
  std::int64_t started_at = 0;
  std::string own_pid;  ///< As the process itself sees it, in its namespace.
};

std::optional<LiveProcess> live_process(std::int32_t pid);

}  // namespace perfmill::symbols
