#pragma once

#include <cstdint>
#include <optional>

namespace perfmill::ctf {

/// A CPU as an index into tables, with one more for what has no known CPU.
using Lane = std::uint32_t;

inline constexpr Lane kNoCpu = 0;
/// The most that Linux can be built for. A higher number gets no stream, so no input makes millions of files.
inline constexpr std::uint32_t kMostCpus = 8192;

constexpr Lane lane_of(std::optional<std::uint32_t> cpu) { return cpu && *cpu < kMostCpus ? *cpu + 1 : kNoCpu; }
constexpr std::optional<std::uint32_t> cpu_of(Lane lane) {
  return lane != kNoCpu ? std::optional(lane - 1) : std::nullopt;
}

}  // namespace perfmill::ctf
