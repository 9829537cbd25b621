#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "rewrite/filter/lineage.hpp"
#include "rewrite/filter/loss_cut.hpp"
#include "rewrite/filter/sample_cut.hpp"

namespace perfmill::rewrite {

/// Which other records the selected samples of a recording need.
class Dependencies {
 public:
  /// Makes a pass, in which the selector learns the threads' names.
  Dependencies(const Recording& recording, const Selection& selection, stream::Selector& selector);

  /// For records that are not samples, in any order.
  bool includes(const Record& record) const;

  const Lineage& lineage() const { return lineage_; }
  const LossCut& loss() const { return loss_; }

 private:
  void survey(const Record& record, SampleCut& samples);
  void add_sample(const Sample& sample, const SampleCut::Kept& kept);
  void add_callchain(const DeferredCallchain& deferred);
  bool includes_kernel_record(const Record& record) const;
  bool includes_kernel_change(const Record& record) const;
  bool includes_tool_record(const Record& record) const;

  stream::Selector& selector_;
  TimeRange range_;
  Lineage lineage_;
  LossCut loss_;
  stream::Moment last_sample_;
  bool has_samples_of_anyone_ = false;  ///< They do not say their thread, so they may need any.
  std::set<std::uint64_t> cgroups_;
  std::unordered_map<std::int32_t, std::set<std::uint64_t>> awaited_cookies_;  ///< By thread.
  std::vector<bool> deferred_callchains_;                                      ///< By sequence number.
};

}  // namespace perfmill::rewrite
