#include "symbols/stack/callchain.hpp"

#include <algorithm>

namespace perfmill::symbols {
namespace {

/// The reader puts the user frames in the cookie's place, and there may be just one of them.
bool is_cookie(std::uint64_t last_entry, const Sample& sample, const ThreadState& thread) {
  if (!sample.record().is_derived()) return true;
  // A sample with counters is derived whether or not it was merged.
  return sample.format().has(SampleField::read) && thread.user.find(last_entry) == nullptr;
}

}  // namespace

ListedCallchain list_callchain(const Sample& sample, const ThreadState& thread, std::size_t limit,
                               std::size_t kernel_limit, std::vector<StackAddress>& addresses) {
  const Words entries = sample.callchain();
  addresses.resize(std::min(entries.size(), limit));
  const std::span<StackAddress> room = addresses;

  ListedCallchain listed;
  CpuMode mode = CpuMode::user;
  std::size_t count = 0;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const std::uint64_t entry = entries[i];
    if (!is_callchain_marker(entry)) [[likely]] {
      if (count == room.size()) {
        listed.end = StackEnd::depth_limit;
        break;
      }
      room[count++] = {entry, mode};
      continue;
    }
    const CallchainMarker marker{entry};
    if (marker == CallchainMarker::kernel) {
      mode = CpuMode::kernel;
    } else if (marker == CallchainMarker::hypervisor) {
      mode = CpuMode::hypervisor;
    } else if (marker != CallchainMarker::user && marker != CallchainMarker::user_deferred) {
      addresses.clear();
      return {StackEnd::bad_frame};
    } else if (marker == CallchainMarker::user_deferred && i + 2 == entries.size() &&
               is_cookie(entries[i + 1], sample, thread)) {
      listed.end = StackEnd::deferred_part_missing;
      break;
    } else {
      mode = CpuMode::user;
      listed.user_start = count;
    }
  }
  addresses.resize(count);
  if (listed.end == StackEnd::complete && count == kernel_limit) listed.end = StackEnd::depth_limit;
  return listed;
}

}  // namespace perfmill::symbols
