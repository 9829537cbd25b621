#include "symbols/stack/unwound_callchain.hpp"

#include <utility>

namespace perfmill::symbols {
namespace {

constexpr auto kUserMarker = static_cast<std::uint64_t>(CallchainMarker::user);
/// A run of this many markers stands for the first value of an enumeration.
constexpr std::size_t kShortestRun = 2;

/// The kind that the next address has unless markers come between.
struct Expected {
  AddressKind next = AddressKind::exact;
  AddressKind later = AddressKind::return_address;

  AddressKind take() { return std::exchange(next, later); }
};

}  // namespace

std::size_t start_of_user_part(Words callchain) {
  std::size_t index = 0;
  while (index < callchain.size() && callchain[index] != kUserMarker) ++index;
  return index;
}

void encode_unwound(std::span<const StackAddress> addresses, StackEnd end, bool is_from_dump,
                    std::vector<std::uint64_t>& entries) {
  entries.clear();
  Expected expected;
  for (const StackAddress where : addresses) {
    // No code lies there, and it would be taken for a marker.
    if (is_callchain_marker(where.address)) break;
    if (where.kind != expected.take() || (entries.empty() && is_from_dump)) {
      entries.insert(entries.end(), kShortestRun + static_cast<std::size_t>(where.kind), kUserMarker);
      expected = {where.kind, where.kind};
    } else if (entries.empty()) {
      entries.push_back(kUserMarker);
    }
    entries.push_back(where.address);
  }
  entries.insert(entries.end(), kShortestRun + static_cast<std::size_t>(end), kUserMarker);
}

StackEnd decode_unwound(Words callchain, std::size_t limit, std::vector<StackAddress>& addresses) {
  const std::size_t kernel_depth = addresses.size();
  Expected expected;
  std::size_t run = 0;
  std::size_t counted_from = 0;
  for (std::size_t index = start_of_user_part(callchain); index < callchain.size(); ++index) {
    if (callchain[index] == kUserMarker) {
      ++run;
      continue;
    }
    if (run > kShortestRun + static_cast<std::size_t>(AddressKind::return_address)) return StackEnd::bad_frame;
    if (run >= kShortestRun) {
      expected.next = expected.later = static_cast<AddressKind>(run - kShortestRun);
      if (addresses.size() == kernel_depth) counted_from = kernel_depth;
    }
    run = 0;
    if (addresses.size() - counted_from >= limit) return StackEnd::depth_limit;
    addresses.push_back({callchain[index], CpuMode::user, expected.take()});
  }
  const bool is_known = run <= kShortestRun + static_cast<std::size_t>(StackEnd::no_stack_dump);
  return is_known ? static_cast<StackEnd>(run - kShortestRun) : StackEnd::bad_frame;
}

}  // namespace perfmill::symbols
