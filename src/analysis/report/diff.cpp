#include <algorithm>
#include <cmath>
#include <tuple>

#include "analysis/report/costs.hpp"
#include "analysis/report/counterparts.hpp"

namespace perfmill {
namespace {

double period_of_a_sample(const Cost& cost) {
  return cost.samples != 0 ? static_cast<double>(cost.period) / static_cast<double>(cost.samples) : 0;
}

/// Were nothing changed, both would be Poisson counts around their mean, each in steps of its sampling period.
void estimate_noise(CostChange& part, const CostChange& whole) {
  constexpr double kDeviations = 3;  // With thousands of rows, two would flag dozens by chance.
  double before = std::max(period_of_a_sample(part.before), period_of_a_sample(whole.before));
  double after = std::max(period_of_a_sample(part.after), period_of_a_sample(whole.after));
  if (before == 0 || after == 0) before = after = before + after;
  const double mean = (static_cast<double>(part.before.period) + static_cast<double>(part.after.period)) / 2;
  part.noise = kDeviations * std::sqrt(mean * (before + after));
}

std::tuple<int, double> rank_of(const Diff::Row& row) {
  if (row.self.exceeds_noise()) return {0, -std::abs(row.self.change())};
  if (row.total && row.total->exceeds_noise()) return {1, -std::abs(row.total->change())};
  return {2, -std::abs(row.self.change())};
}

std::vector<Diff::Row> compare(const std::vector<CostRow>& before, const std::vector<CostRow>& after,
                               const CostChange& whole) {
  const auto has_totals = [](const std::vector<CostRow>& rows) { return rows.empty() || rows.front().total; };
  std::map<ReportLabel, std::pair<CostChange, CostChange>> joined;
  for (const auto& [rows, side] : {std::pair(&before, &CostChange::before), std::pair(&after, &CostChange::after)}) {
    for (const CostRow& row : *rows) {
      auto& [self, total] = joined[row.label];
      self.*side = row.self;
      total.*side = row.total.value_or(Cost());
    }
  }
  std::vector<Diff::Row> rows;
  for (auto& [label, changes] : joined) {
    auto& [self, total] = changes;
    estimate_noise(self, whole);
    estimate_noise(total, whole);
    if (has_totals(before) && has_totals(after)) {
      rows.push_back({label, self, total});
    } else if (self.before != Cost() || self.after != Cost()) {
      rows.push_back({label, self});
    }
  }
  std::ranges::stable_sort(rows, {}, rank_of);
  return rows;
}

/// Of the events that have samples, and are in no pair.
std::vector<std::string> names_left(const Profile& profile, const std::vector<bool>& is_paired) {
  std::vector<std::string> names;
  for (std::size_t event = 0; event < profile.events.size(); ++event) {
    if (!is_paired[event] && profile.events[event].samples != 0) names.push_back(profile.events[event].name);
  }
  return names;
}

std::string listed(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text.append(text.empty() ? "" : ", ").append(name);
  return names.empty() ? "no samples" : text;
}

}  // namespace

double CostChange::change() const {
  return after.period >= before.period ? static_cast<double>(after.period - before.period)
                                       : -static_cast<double>(before.period - after.period);
}

bool CostChange::exceeds_noise() const { return std::abs(change()) > noise; }

Diff diff_profiles(const Profile& before, const Profile& after, const ReportOptions& options) {
  const std::map<std::string, std::string> renamed = analysis::find_renamed_binaries(before, after);
  const std::set<std::string> unnamed = analysis::find_half_named_binaries(before, after, renamed);
  const auto rename = [&](ReportLabel& label) {
    label.symbol = analysis::lasting_symbol(label.symbol);
    label.dso = analysis::lasting_binary(label.dso);
    label.file.erase(0, label.file.rfind('/') + 1);
    if (const auto later = renamed.find(label.dso); later != renamed.end()) label.dso = later->second;
    // Otherwise each of its functions would seem to be new, or gone.
    if (unnamed.contains(label.dso)) label = {.dso = label.dso, .address = label.address};
  };
  const analysis::SiteLabels labels(before, options, {ReportKey::symbol}, rename);
  const auto earlier_rows = analysis::sum_costs(before, labels, options.threads);
  const auto later_rows =
      analysis::sum_costs(after, analysis::SiteLabels(after, options, {ReportKey::symbol}, rename), options.threads);

  Diff diff{
      .keys = labels.keys(), .renamed = {renamed.begin(), renamed.end()}, .unnamed = {unnamed.begin(), unnamed.end()}};
  std::vector<bool> is_earlier_paired(before.events.size());
  std::vector<bool> is_later_paired(after.events.size());
  for (const auto& [earlier, later] : analysis::pair_events(before, after)) {
    is_earlier_paired[earlier] = is_later_paired[later] = true;
    CostChange whole{{before.events[earlier].samples, before.events[earlier].period},
                     {after.events[later].samples, after.events[later].period}};
    if (whole.before.samples == 0 && whole.after.samples == 0) continue;
    estimate_noise(whole, whole);
    diff.sections.push_back({after.events[later], whole, compare(earlier_rows[earlier], later_rows[later], whole)});
  }
  diff.only_before = names_left(before, is_earlier_paired);
  diff.only_after = names_left(after, is_later_paired);
  if (diff.sections.empty()) {
    throw Error(ErrorCode::invalid_argument, "the recordings have no event to compare: the first has " +
                                                 listed(diff.only_before) + ", and the second " +
                                                 listed(diff.only_after));
  }
  return diff;
}

}  // namespace perfmill
