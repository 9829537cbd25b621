#include "export/flamegraph/lanes.hpp"

#include <algorithm>

namespace perfmill::exporting::flame {
namespace {

constexpr std::size_t kMostLanes = 200;

/// By the sum of their shares of each event's samples.
std::vector<Index> busiest_first(const Profile& profile) {
  std::vector<double> shares(profile.threads.size());
  std::vector<bool> has_entries(profile.threads.size());
  for (const Profile::Entry& entry : profile.entries) {
    const std::uint64_t whole = std::max<std::uint64_t>(profile.events[entry.event].samples, 1);
    shares[entry.thread] += static_cast<double>(entry.samples) / static_cast<double>(whole);
    has_entries[entry.thread] = true;
  }
  std::vector<Index> threads;
  for (Index thread = 0; thread < shares.size(); ++thread) {
    if (has_entries[thread]) threads.push_back(thread);
  }
  std::ranges::sort(threads, {}, [&](Index thread) { return std::pair(-shares[thread], thread); });
  return threads;
}

}  // namespace

std::vector<Index> add_lanes(const Profile& profile, std::size_t side, std::vector<Lane>& lanes) {
  std::vector<Index> threads = busiest_first(profile);
  const std::size_t others = threads.size() - std::min(threads.size(), kMostLanes);
  threads.resize(threads.size() - others);
  std::ranges::sort(threads, {}, [&](Index thread) {
    const Profile::Thread& own = profile.threads[thread];
    return std::tuple(std::string_view(own.host), own.pid, own.tid, thread);
  });

  std::vector<Index> lane_of(profile.threads.size(), static_cast<Index>(lanes.size() + threads.size()));
  for (const Index thread : threads) {
    lane_of[thread] = static_cast<Index>(lanes.size());
    lanes.push_back({side, &profile.threads[thread]});
  }
  if (others != 0) lanes.push_back({side, nullptr, others});
  return lane_of;
}

std::vector<Profile::Entry> spread_long_waits(const Side& side) {
  using LongWait = detail::Timeline::LongWait;
  const Profile& profile = side.profile;
  const auto key_of = [&](const LongWait& wait) { return std::pair(side.lanes[wait.thread], wait.stack); };
  std::vector<LongWait> waits = side.timeline.long_waits;
  std::ranges::sort(waits, {}, [&](const LongWait& wait) { return std::pair(key_of(wait), wait.begin); });

  const auto off_cpu = static_cast<Index>(profile.events.size() - 1);
  std::vector<Profile::Entry> entries;
  std::size_t at = 0;  // The entry of the slice where the previous wait began. Those after it have the next slices.
  for (const LongWait* previous = nullptr; const LongWait& wait : waits) {
    auto slice = static_cast<Index>(wait.begin / profile.slice_ns);
    const bool goes_on = previous != nullptr && key_of(*previous) == key_of(wait);
    at = goes_on ? std::min(at + (slice - entries[at].slice), entries.size()) : entries.size();
    std::uint64_t time = wait.begin;
    for (std::size_t row = at; time < wait.end; ++row, ++slice) {
      if (row == entries.size()) entries.push_back({off_cpu, wait.thread, wait.stack, kNone, slice});
      const std::uint64_t part = std::min(wait.end, (slice + std::uint64_t{1}) * profile.slice_ns) - time;
      entries[row].period += part;
      time += part;
    }
    previous = &wait;
  }
  if (off_cpu == 0 || waits.empty()) return entries;
  const std::size_t count = entries.size();
  for (std::size_t row = 0; row < count && profile.events[off_cpu - 1].is_wall_clock; ++row) {
    entries.push_back(entries[row]);
    entries.back().event = off_cpu - 1;
  }
  if (profile.events[off_cpu].period == 0)
    entries.erase(entries.begin(), entries.begin() + static_cast<std::ptrdiff_t>(count));
  return entries;
}

}  // namespace perfmill::exporting::flame
