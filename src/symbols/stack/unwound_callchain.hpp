#pragma once

#include <span>
#include <vector>

#include "perfmill/symbols.hpp"
#include "symbols/stack/frame_cursor.hpp"

// How a packed recording stores the user part of a stack that took unwinding. It is a callchain in which the length of
// a run of user markers has a meaning; to perf, a run is as good as one marker. docs/pack.md describes it.
namespace perfmill::symbols {

/// The kernel never writes two markers at the end.
inline bool is_unwound(Words callchain) {
  const std::size_t size = callchain.size();
  return size >= 2 && CallchainMarker{callchain[size - 1]} == CallchainMarker::user &&
         callchain[size - 2] == callchain[size - 1];
}

/// The index of the first user marker, or else the size.
std::size_t start_of_user_part(Words callchain);

/// Replaces `entries` with the user part. That of a stack dump has a limit of its own on its depth.
void encode_unwound(std::span<const StackAddress> addresses, StackEnd end, bool is_from_dump,
                    std::vector<std::uint64_t>& entries);

/// Appends the user part of a callchain that is_unwound() to the kernel's, and tells why it ends.
StackEnd decode_unwound(Words callchain, std::size_t limit, std::vector<StackAddress>& addresses);

}  // namespace perfmill::symbols
