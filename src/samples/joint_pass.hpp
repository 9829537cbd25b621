#pragma once

#include "samples/sample_pass.hpp"
#include "samples/statistics/run_sums.hpp"

namespace perfmill::detail {

/// A SamplePass for each run of several recordings, one after another. They share their images, and the numbers of
/// their sites and functions. The sites live as long as this does.
class JointPass {
 public:
  /// One run, while it is open.
  struct Part {
    const Recording& recording;
    const Recordings::Run& run;
    SamplePass& pass;
    /// The host that its pids and tids belong to; empty unless the runs are of several.
    std::string_view host;
  };

  JointPass(const Recordings& recordings, PassOptions options);

  /// `visit` runs the part's pass with the output's workers. `adjust` may then change that run's statistics.
  void run(const std::function<void(const Part&)>& visit, const std::function<void(Statistics&)>& adjust = {});
  /// From Event::index() to an index into events(). For SampleWorker::prepare(), as a pipe may declare more.
  const std::vector<std::uint32_t>& event_numbers(const Part& part) { return sums_.events.of(part.recording.events()); }
  const samples::EventNumbers& events() const { return sums_.events; }

  /// As SamplePass::summarize(), for all runs.
  void summarize(auto& result) const {
    result.late_records = late_records_;
    result.statistics = sums_.result();
    if (symbolizer_) result.symbols = symbolizer_->summary();
  }

 private:
  Recordings recordings_;
  PassOptions options_;
  samples::RunSums sums_;
  std::optional<Symbolizer> symbolizer_;
  std::uint64_t late_records_ = 0;
};

}  // namespace perfmill::detail
