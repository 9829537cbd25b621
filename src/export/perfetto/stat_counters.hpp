#pragma once

#include <map>

#include "export/perfetto/tracks.hpp"
#include "perfmill/stat_records.hpp"

namespace perfmill::perfetto {

/// Writes the counts of `perf stat record`: a track for each event, with the sum over its CPUs and threads.
class StatCounters {
 public:
  StatCounters(Wire& wire, Tracks& tracks) : wire_(wire), tracks_(tracks) {}

  void add(const Event& event, const Stat& stat);
  void end_round(std::uint64_t time);

 private:
  struct Counter {
    std::uint64_t track = 0;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> parts;  ///< By CPU and thread.
  };

  Wire& wire_;
  Tracks& tracks_;
  std::map<std::size_t, Counter> counters_;  ///< By event.
};

}  // namespace perfmill::perfetto
