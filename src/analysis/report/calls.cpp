#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "analysis/report/costs.hpp"

namespace perfmill {
namespace {

using analysis::SiteLabels;
using Index = Profile::Index;
using Relation = CallRow::Relation;

/// By label.
std::vector<bool> find_function(std::string_view function, const SiteLabels& labels) {
  std::vector<std::string_view> names(labels.size());
  for (Index label = 0; label < labels.size(); ++label) names[label] = labels[label].symbol;
  const std::vector<std::string_view> found = analysis::find_functions(function, names);
  const std::set<std::string_view> chosen(found.begin(), found.end());
  std::vector<bool> is_chosen(labels.size());
  for (Index label = 0; label < labels.size(); ++label) is_chosen[label] = chosen.contains(names[label]);
  return is_chosen;
}

}  // namespace

Report<CallRow> report_calls(const Profile& profile, std::string_view function, const ReportOptions& options) {
  const SiteLabels labels(profile, options, {ReportKey::symbol});
  labels.require_only_code("callers and callees");
  if (!labels.has(ReportKey::symbol))
    throw Error(ErrorCode::invalid_argument, "callers and callees need the key symbol");
  const std::vector<bool> is_chosen = find_function(function, labels);

  std::map<std::tuple<Index, Relation, Index>, analysis::OncePerEntry> sums;
  for (const Profile::Entry& entry : profile.entries) {
    const auto add = [&](Relation relation, Index label) { sums[{entry.event, relation, label}].add(entry); };
    const auto follow = [&](std::span<const Index> sites) {
      Index callee = Profile::kNone;
      labels.for_each(sites, [&](Index caller) {
        if (is_chosen[caller]) add(Relation::total, caller);
        if (callee != Profile::kNone && is_chosen[caller]) add(Relation::callee, callee);
        if (callee != Profile::kNone && is_chosen[callee]) add(Relation::caller, caller);
        callee = caller;
      });
    };
    const Profile::Stack& stack = profile.stacks[entry.stack];
    if (stack.own_site == Profile::kNone) continue;
    if (const Index own = labels.innermost(stack.own_site); is_chosen[own]) add(Relation::self, own);
    // Where the stack starts elsewhere, nothing shows that it called the sample's own address.
    follow({&stack.own_site, 1});
    follow(profile.sites_of(stack));
  }

  std::vector<std::vector<CallRow>> all(profile.events.size());
  for (const auto& [key, sum] : sums) {
    const auto [event, relation, label] = key;
    all[event].push_back({relation, labels[label], sum.cost()});
  }
  for (std::vector<CallRow>& rows : all) {
    std::ranges::sort(rows, [](const CallRow& left, const CallRow& right) {
      return std::tie(left.relation, right.cost.period, left.label) <
             std::tie(right.relation, left.cost.period, right.label);
    });
  }
  return analysis::make_report(profile, labels, std::move(all));
}

}  // namespace perfmill
