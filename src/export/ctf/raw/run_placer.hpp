#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "export/ctf/lane.hpp"
#include "perfmill/record.hpp"

namespace perfmill::ctf::raw {

/// One of a lane's streams.
struct Track {
  static constexpr std::uint32_t kShuffled = ~0U;  ///< None fits, so the event has to be sorted.

  Lane lane = kNoCpu;
  std::uint32_t ordinal = 0;

  bool operator==(const Track&) const = default;
};

/// Deals records in file order to streams that never go back in time, so that nothing has to be sorted. Each goes to
/// the first stream that it fits, which needs the fewest and keeps them in falling order of their last stamps.
class RunPlacer {
 public:
  Track place(const Record& record, Lane lane, std::uint64_t stamp) {
    if (lane >= lanes_.size()) lanes_.resize(lane + 1);
    std::vector<std::uint64_t>& ends = lanes_[lane];
    auto fit = std::ranges::find_if(ends, [&](std::uint64_t end) { return end <= stamp; });
    if (fit == ends.end()) {
      if (!ends.empty() && (ends.size() == most_tracks(lane) || runs_backward(record))) return {lane, Track::kShuffled};
      fit = ends.insert(fit, stamp);
    }
    *fit = stamp;
    return {lane, static_cast<std::uint32_t>(fit - ends.begin())};
  }

 private:
  /// Where the CPU is unknown, the runs of all ring buffers meet in one lane.
  static std::size_t most_tracks(Lane lane) { return lane == kNoCpu ? 256 : 4; }
  static bool runs_backward(const Record& record) {
    return record.event() != nullptr && record.event()->attr().flags().has(AttrFlag::write_backward);
  }

  std::vector<std::vector<std::uint64_t>> lanes_;
};

}  // namespace perfmill::ctf::raw
