#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "format/framing/input.hpp"
#include "format/raw_trace/stored_form.hpp"

namespace perfmill::format::raw_trace {

/// Gives the records of all streams in rising order of their sequence numbers, none of which reaches `count`. Says how
/// many there were. The streams are those of Input::paths from `first_file` on.
std::uint64_t merge(Input& input, std::span<const io::Source> streams, std::uint32_t first_file, std::uint64_t count,
                    const std::function<void(const Tag&, Bytes)>& take);

}  // namespace perfmill::format::raw_trace
