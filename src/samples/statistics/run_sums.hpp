#pragma once

#include <set>

#include "perfmill/recordings.hpp"
#include "perfmill/statistics.hpp"
#include "samples/statistics/event_numbers.hpp"

namespace perfmill::samples {

/// Sums the statistics of one run after another.
class RunSums {
 public:
  RunSums(const Recordings& recordings, const Selection& selection);

  /// Ends the run for `events` too.
  void add(const Recording& recording, const Recordings::Run& run, Statistics statistics);
  /// Throws Error (invalid_argument) if the selection names an event that no run has.
  Statistics result() const;

  EventNumbers events;

 private:
  void add_loss(const Loss& loss, const std::string& name);

  bool has_several_;
  bool lacks_files_;
  std::set<std::string> unmet_events_;
  bool has_selected_ = false;
  std::uint64_t doubts_ = 0;
  Statistics sum_;
};

}  // namespace perfmill::samples
