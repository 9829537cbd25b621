#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace perfmill::symbols {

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
