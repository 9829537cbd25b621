#pragma once

#include <set>
#include <unordered_map>
#include <vector>

#include "rewrite/filter/lineage.hpp"
#include "rewrite/filter/loss_cut.hpp"
#include "rewrite/filter/sample_cut.hpp"

namespace perfmill::rewrite {

/// Decides which side-band records the selected samples depend on.
class Dependencies {
 public:
  /// Makes a pass over the recording, during which `selector` learns the threads' names.
  Dependencies(const Recording& recording, stream::Selector& selector);

  /// Whether to keep a record that is not a sample. Records may be given in any order.
  bool includes(const Record& record) const;

  const Lineage& lineage() const { return lineage_; }
  const LossCut& loss() const { return loss_; }

 private:
  void survey(const Record& record, SampleCut& samples);
  void add_sample(const Sample& sample, const SampleCut::Kept& kept);
  void add_callchain(const DeferredCallchain& deferred);
  void pair_up(const Record& record);
  bool includes_kernel_record(const Record& record) const;
  bool includes_kernel_change(const Record& record) const;
  bool includes_tool_record(const Record& record) const;

  stream::Selector& selector_;
  Lineage lineage_;
  LossCut loss_;
  stream::Moment last_sample_;
  bool has_samples_of_anyone_ = false;  ///< Some samples have no tid, so any thread's records may be needed.
  std::set<std::uint64_t> cgroups_;
  std::set<std::uint64_t> throttled_streams_;  ///< Those whose THROTTLE is kept, and has not ended yet.
  std::set<std::uint64_t> waiting_threads_;    ///< The same for a switch out.
  std::set<std::uint64_t> needed_ends_;        ///< Sequence numbers.
  std::unordered_map<std::int32_t, std::set<std::uint64_t>> awaited_cookies_;  ///< By thread.
  std::vector<bool> deferred_callchains_;                                      ///< By sequence number.
};

}  // namespace perfmill::rewrite
