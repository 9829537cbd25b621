#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "perfmill/sample.hpp"
#include "stream/selector.hpp"

namespace perfmill::rewrite {

/// Decides which stored samples to keep, and edits their group reads to expand to just the selected samples.
class SampleCut {
 public:
  struct Kept {
    std::optional<std::int32_t> pid;
    std::optional<std::int32_t> tid;
    std::optional<std::uint64_t> cgroup;
    Bytes bytes;  ///< The record to store, valid until the next call.
  };

  SampleCut(stream::Selector& selector, std::span<const Event> events);

  /// Call it for every sample, keeping the order within each ring buffer.
  std::optional<Kept> decide(const Sample& sample);

 private:
  struct Count {
    std::uint64_t stored = 0;
    std::uint64_t kept = 0;  ///< The sum of the selected periods.
  };

  bool recount(const Sample& sample, bool is_in_scope);
  bool has_counter(const Sample& sample, std::uint64_t id);

  stream::Selector& selector_;
  std::unordered_map<std::uint64_t, Event> events_;  ///< By id.
  /// By tid (for inherited counters, which count per thread) and counter id.
  std::map<std::pair<std::int32_t, std::uint64_t>, Count> counts_;
  std::vector<std::uint64_t> values_;
  std::vector<std::byte> edited_;
};

}  // namespace perfmill::rewrite
