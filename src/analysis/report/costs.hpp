#pragma once

#include <vector>

#include "analysis/report/site_labels.hpp"

namespace perfmill::analysis {

/// A cost to which an entry adds once, however often its stack names it.
class OncePerEntry {
 public:
  void add(const Profile::Entry& entry) {
    // Recursion would make a branch here hard to predict.
    const std::uint64_t mask = -static_cast<std::uint64_t>(std::exchange(last_, &entry) != &entry);
    cost_.samples += entry.samples & mask;
    cost_.period += entry.period & mask;
  }
  /// `other` is of other entries.
  void add(const OncePerEntry& other) {
    cost_.samples += other.cost_.samples;
    cost_.period += other.cost_.period;
    if (other.is_used()) last_ = other.last_;
  }
  bool is_used() const { return last_ != nullptr; }
  const Cost& cost() const { return cost_; }

 private:
  Cost cost_;
  const Profile::Entry* last_ = nullptr;
};

/// The entries that differ only in their code.
struct EntryGroup {
  Profile::Index event = 0;
  ReportLabel label;  ///< Only its thread, CPU and values.
  std::vector<Profile::Index> entries;
};

std::vector<EntryGroup> group_entries(const Profile& profile, const SiteLabels& labels);
/// The code of one label with the thread, CPU and values of another.
ReportLabel join_labels(ReportLabel code, const ReportLabel& group);

/// The rows of each event of the profile, in no order.
std::vector<std::vector<CostRow>> sum_costs(const Profile& profile, const SiteLabels& labels, unsigned threads);
/// The same as report_costs() has them. With `most` at `self`, there are no totals, nor rows that have only a total.
std::vector<std::vector<CostRow>> sorted_costs(const Profile& profile, const SiteLabels& labels,
                                               const ReportOptions& options, CostOrder order,
                                               CostOrder most = CostOrder::total);

/// Leaves out the events without rows.
template <class Row>
Report<Row> make_report(const Profile& profile, const SiteLabels& labels, std::vector<std::vector<Row>> rows) {
  Report<Row> report{labels.keys()};
  report.sample_keys = labels.sample_keys();
  for (std::size_t event = 0; event < rows.size(); ++event) {
    if (!rows[event].empty()) report.sections.push_back({profile.events[event], std::move(rows[event])});
  }
  return report;
}

}  // namespace perfmill::analysis
