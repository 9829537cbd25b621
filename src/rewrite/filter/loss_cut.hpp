#pragma once

#include <map>
#include <optional>
#include <set>

#include "perfmill/kernel_records.hpp"
#include "stream/selector.hpp"

namespace perfmill::rewrite {

/// Decides which loss records a selection keeps: those of every gap that overlaps one of its times, on its CPUs. perf's
/// exit totals cover the whole run, and show unreported loss only when compared with all LOST records. So if that loss
/// matters, all loss records are kept; otherwise the totals are dropped.
class LossCut {
 public:
  explicit LossCut(const stream::Selector& selector) : selector_(selector) {}

  /// Call it for every record, in causal order.
  void survey(const Record& record);
  /// Call it once, after the survey.
  void settle();

  /// Whether to keep a LOST or LOST_SAMPLES record.
  bool keeps(const Record& loss) const;
  /// The number of lost records that the kept ones report.
  std::uint64_t total() const { return total_; }
  bool keeps_other_times() const { return keeps_all_ && has_gaps_outside_; }

 private:
  struct Buffer {
    std::uint64_t reported = 0;
    std::uint64_t exit_totals = 0;
    std::size_t passed_ranges = 0;  ///< Those that ended before one of its records.
  };

  void survey_lost(const Lost& lost, Buffer& buffer);
  std::size_t ranges_before(const Record& record) const;

  const stream::Selector& selector_;
  std::set<std::uint64_t> gaps_across_ends_;                ///< The sequence numbers of their LOST records.
  std::map<std::optional<std::uint32_t>, Buffer> buffers_;  ///< By CPU.
  std::uint64_t in_range_ = 0;
  std::uint64_t in_hardware_ = 0;
  std::uint64_t total_ = 0;
  bool has_gaps_outside_ = false;
  bool keeps_all_ = false;
};

}  // namespace perfmill::rewrite
