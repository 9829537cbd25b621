#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "perfmill/error.hpp"

namespace perfmill::format {

/// A bound on what a file may ask for, far above real use.
struct Limit {
  std::string_view what;
  std::uint64_t most;

  void check(std::uint64_t value) const {
    if (value <= most) return;
    throw Error(ErrorCode::limit, "the recording has " + std::to_string(value) + " " + std::string(what) +
                                      ", above the limit of " + std::to_string(most));
  }
};

inline constexpr Limit kEventLimit{"events", 1 << 16};
inline constexpr Limit kIdLimit{"event ids", 1 << 23};
inline constexpr Limit kCpuLimit{"CPUs", 1 << 16};
inline constexpr Limit kFileLimit{"files", (1 << 16) - 1};
inline constexpr Limit kAttrSizeLimit{"bytes in an attr", 4096};
inline constexpr Limit kMetadataLimit{"bytes of metadata", 1 << 30};
inline constexpr Limit kRecordSizeLimit{"bytes in one record", 1 << 30};

}  // namespace perfmill::format
