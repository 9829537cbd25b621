#pragma once

#include "analysis/profile/sums.hpp"
#include "analysis/spans/span_tracker.hpp"
#include "samples/joint_pass.hpp"

namespace perfmill::analysis {

/// Makes a profile's off-CPU entries of the spans `blocked` and `runnable`. They have the event kNone.
class Waits {
 public:
  Waits(const detail::JointPass::Part& part, const ProfileOptions& options, const TimelineRequest* timeline,
        Sums& sums);

  SpanTracker& tracker() { return tracker_; }
  /// Gives the number of waits that could not be measured.
  std::uint64_t finish();

 private:
  void add(const Span& span, const Opening& begin);
  void add_in_ranges(Profile::Entry entry, const Span& span);
  Index stack_of(const Opening& begin);

  const ProfileOptions& options_;
  const TimelineRequest* timeline_;
  const Recordings::Run& run_;
  Sums& sums_;
  const stream::TimeSet times_;
  SpanSummary summary_;
  SpanTracker tracker_;
  std::pair<std::int32_t, std::uint64_t> last_blocked_;  ///< Its thread and end.
  std::vector<SiteId> sites_;
};

/// The same with what `off-cpu` and `wall-clock` among the selection's events ask for. The selection then has all
/// events, as waits need those of the scheduler.
ProfileOptions with_made_events(ProfileOptions options);

/// Adds the events that are made of waits, and drops those that `selected` leaves out, if it names a made one. `attrs`
/// are those of the recorded events. Throws Error (invalid_argument) for a name that is no event.
void add_made_events(const TimelineRequest* timeline, std::span<const std::string> selected,
                     std::span<const Attr> attrs, Profile& profile);

}  // namespace perfmill::analysis
