#pragma once

#include <cstdint>
#include <optional>
#include <string>

// The names in a trace's directory.
namespace perfmill::ctf {

inline constexpr const char* kMetadataName = "metadata";

/// A CPU's main stream has the ordinal 0.
std::string stream_name(std::optional<std::uint32_t> cpu, std::size_t ordinal);

/// Whether an entry of a directory is, by name and by content, a part of a trace of ours or of perf's.
bool is_part_of_trace(const std::string& path);

}  // namespace perfmill::ctf
