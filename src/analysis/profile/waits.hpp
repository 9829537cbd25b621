#pragma once

#include <unordered_map>

#include "analysis/profile/sums.hpp"
#include "perfmill/selection.hpp"
#include "stream/time_set.hpp"

namespace perfmill::analysis {

/// Measures how long threads are off the CPU, from SWITCH records and the samples of `sched:sched_switch` and
/// `context-switches`, in time order. Its entries have the event kNone.
class Waits {
 public:
  Waits(Sums& sums, const Selection& selection, const stream::TimeSet& times)
      : sums_(sums), selection_(selection), times_(times) {}

  /// `entry` is the sample's, or null if that is not selected.
  void add_sample(const Sample& sample, const Profile::Entry* entry);
  void add_other(const Record& record, const ThreadState& thread);
  std::uint64_t unmeasured() const { return unmeasured_ + waiting_.size(); }

 private:
  struct Wait {
    Profile::Entry entry;
    std::uint64_t begin = 0;
    bool has_record = false;      ///< The SWITCH record, which follows the samples of the same switch.
    Index source = kNone;         ///< The event whose sample began it.
    bool skips_switches = false;  ///< That event does, so only a SWITCH record vouches for the next one.
  };

  void begin(std::int32_t tid, Wait wait);
  void end(std::int32_t tid, std::uint64_t time);
  bool is_selected(const Record& record, const ThreadState& thread) const;

  Sums& sums_;
  const Selection& selection_;
  const stream::TimeSet& times_;
  std::unordered_map<std::int32_t, Wait> waiting_;
  std::uint64_t unmeasured_ = 0;
};

}  // namespace perfmill::analysis
