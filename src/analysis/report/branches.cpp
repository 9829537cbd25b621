#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/report/costs.hpp"

namespace perfmill {

Report<BranchRow> report_branches(const Profile& profile, const ReportOptions& options) {
  using Index = Profile::Index;
  const analysis::SiteLabels labels(profile, options, {ReportKey::address});
  labels.require_only_code("branches");
  const analysis::SiteLabels kept(profile, {.inline_frames = options.inline_frames}, {}, {profile, options});
  const auto is_left_out = [&kept](Index site) { return kept.innermost(site) == analysis::SiteLabels::kLeftOut; };

  std::vector<std::vector<BranchRow>> all(profile.events.size());
  std::map<std::tuple<Index, Index, Index>, std::size_t> known;
  for (const Profile::Branch& branch : profile.branches) {
    if (is_left_out(branch.from) && is_left_out(branch.to)) continue;
    std::vector<BranchRow>& rows = all[branch.event];
    const Index from = labels.innermost(branch.from);
    const Index to = labels.innermost(branch.to);
    const auto [found, is_new] = known.try_emplace({branch.event, from, to}, rows.size());
    if (is_new) rows.push_back({labels[from], labels[to]});
    BranchRow& row = rows[found->second];
    row.count += branch.count;
    row.predicted += branch.predicted;
    row.mispredicted += branch.mispredicted;
    row.cycles += branch.cycles;
  }
  for (std::vector<BranchRow>& rows : all) {
    std::ranges::sort(rows, [](const BranchRow& left, const BranchRow& right) {
      return std::tie(right.count, left.from, left.to) < std::tie(left.count, right.from, right.to);
    });
  }
  return analysis::make_report(profile, labels, std::move(all));
}

}  // namespace perfmill
