#include <algorithm>
#include <cmath>
#include <tuple>

#include "analysis/report/costs.hpp"
#include "analysis/report/counterparts.hpp"
#include "analysis/report/noise.hpp"

namespace perfmill {
namespace {

using analysis::RunCosts;
/// Those before the change first.
using Runs = std::span<const Profile* const>;

std::tuple<int, double> rank_of(const Diff::Row& row) {
  if (row.self.exceeds_noise()) return {0, -std::abs(row.self.change())};
  if (row.total && row.total->exceeds_noise()) return {1, -std::abs(row.total->change())};
  return {2, -std::abs(row.self.change())};
}

/// `tables` are the rows of each run.
std::vector<Diff::Row> compare(std::span<const std::vector<CostRow>> tables, const RunCosts& whole,
                               std::size_t runs_before) {
  std::map<ReportLabel, std::size_t> numbers;
  std::vector<RunCosts> selves;
  std::vector<RunCosts> totals;
  for (std::size_t run = 0; run < tables.size(); ++run) {
    for (const CostRow& row : tables[run]) {
      const std::size_t number = numbers.try_emplace(row.label, numbers.size()).first->second;
      if (number == selves.size()) totals.push_back(selves.emplace_back(tables.size()));
      selves[number][run] = row.self;
      totals[number][run] = row.total.value_or(Cost());
    }
  }
  const bool has_totals =
      std::ranges::all_of(tables, [](const auto& rows) { return rows.empty() || rows.front().total; });
  const analysis::NoiseModel of_selves(selves, whole, runs_before);
  const analysis::NoiseModel of_totals(totals, whole, runs_before);
  std::vector<Diff::Row> rows;
  for (const auto& [label, number] : numbers) {
    if (has_totals) {
      rows.push_back({label, of_selves.compare(selves[number]), of_totals.compare(totals[number])});
    } else if (selves[number] != RunCosts(tables.size())) {
      rows.push_back({label, of_selves.compare(selves[number])});
    }
  }
  std::ranges::stable_sort(rows, {}, rank_of);
  return rows;
}

/// For each event that all runs have, its index in each. They are in the order of the first run.
std::vector<std::vector<std::size_t>> common_events(Runs runs) {
  std::vector<std::vector<std::size_t>> events(runs.front()->events.size());
  for (const Profile* const run : runs) {
    for (const auto& [first, own] : analysis::pair_events(*runs.front(), *run)) events[first].push_back(own);
  }
  std::erase_if(events, [&](const auto& indexes) { return indexes.size() != runs.size(); });
  return events;
}

void name_events_left(Runs runs, const std::vector<std::vector<std::size_t>>& common, Diff& diff) {
  for (std::size_t run = 0; run < runs.size(); ++run) {
    std::vector<Profile::Event> events = runs[run]->events;
    for (const std::vector<std::size_t>& indexes : common) events[indexes[run]].samples = 0;
    std::vector<std::string>& names = run < diff.runs_before ? diff.only_before : diff.only_after;
    const std::set<std::string> known(names.begin(), names.end());
    for (const Profile::Event& event : events) {
      if (event.samples != 0 && !known.contains(event.name)) names.push_back(event.name);
    }
  }
}

std::string listed(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text.append(text.empty() ? "" : ", ").append(name);
  return names.empty() ? "no samples" : text;
}

Diff diff_of(Runs runs, std::size_t runs_before, const ReportOptions& options) {
  // Binaries get the names that they have in the first of the later runs.
  const Profile& model = *runs[runs_before];
  std::map<std::string, std::string> renamed;
  std::set<std::string> unnamed;
  for (const Profile* const run : runs) {
    if (run == &model) continue;
    renamed.merge(analysis::find_renamed_binaries(*run, model));
    unnamed.merge(analysis::find_half_named_binaries(*run, model, renamed));
  }
  const auto rename = [&](ReportLabel& label) {
    label.symbol = analysis::lasting_symbol(label.symbol);
    label.dso = analysis::lasting_binary(label.dso);
    label.file.erase(0, label.file.rfind('/') + 1);
    if (const auto later = renamed.find(label.dso); later != renamed.end()) label.dso = later->second;
    // Otherwise each of its functions would seem to be new, or gone.
    if (unnamed.contains(label.dso)) label = {.dso = label.dso, .address = label.address, .vaddr = label.vaddr};
  };

  Diff diff{.renamed = {renamed.begin(), renamed.end()},
            .unnamed = {unnamed.begin(), unnamed.end()},
            .runs_before = runs_before,
            .runs_after = runs.size() - runs_before};
  std::vector<std::vector<std::vector<CostRow>>> rows;  // By run and event.
  const analysis::CodeFilter filter(runs, options, rename);
  for (const Profile* const run : runs) {
    const analysis::SiteLabels labels(*run, options, {ReportKey::symbol}, filter, rename);
    diff.keys = labels.keys();
    diff.sample_keys = labels.sample_keys();
    rows.push_back(analysis::sum_costs(*run, labels, options.threads));
  }
  const std::vector<std::vector<std::size_t>> common = common_events(runs);
  for (const std::vector<std::size_t>& indexes : common) {
    RunCosts whole;
    std::vector<std::vector<CostRow>> tables;
    for (std::size_t run = 0; run < runs.size(); ++run) {
      const Profile::Event& event = runs[run]->events[indexes[run]];
      whole.push_back({event.samples, event.period});
      tables.push_back(std::move(rows[run][indexes[run]]));
    }
    if (std::ranges::count(whole, 0U, &Cost::samples) == std::ssize(whole)) continue;
    diff.sections.push_back({model.events[indexes[runs_before]],
                             analysis::NoiseModel({&whole, 1}, whole, runs_before).compare(whole),
                             compare(tables, whole, runs_before)});
  }
  name_events_left(runs, common, diff);
  if (diff.sections.empty() && runs.size() > 2) {
    throw Error(ErrorCode::invalid_argument, "no event with samples is in every run: the earlier ones have " +
                                                 listed(diff.only_before) + ", and the later ones " +
                                                 listed(diff.only_after));
  }
  if (diff.sections.empty()) {
    throw Error(ErrorCode::invalid_argument, "the recordings have no event to compare: the first has " +
                                                 listed(diff.only_before) + ", and the second " +
                                                 listed(diff.only_after));
  }
  return diff;
}

}  // namespace

double CostChange::change() const {
  return after.period >= before.period ? static_cast<double>(after.period - before.period)
                                       : -static_cast<double>(before.period - after.period);
}

bool CostChange::exceeds_noise() const { return std::abs(change()) > noise; }

bool CostChange::is_regression(double threshold) const {
  return change() > std::max(noise, threshold * static_cast<double>(before.period));
}

Diff diff_profiles(const Profile& before, const Profile& after, const ReportOptions& options) {
  return diff_runs({&before, 1}, {&after, 1}, options);
}

Diff diff_runs(std::span<const Profile> before, std::span<const Profile> after, const ReportOptions& options) {
  if (before.empty() || after.empty()) throw Error(ErrorCode::invalid_argument, "each side needs a run");
  std::vector<const Profile*> runs;
  for (const std::span<const Profile> side : {before, after}) {
    for (const Profile& run : side) runs.push_back(&run);
  }
  return diff_of(runs, before.size(), options);
}

bool has_regression(const Diff& diff, double threshold) {
  return std::ranges::any_of(diff.sections, [threshold](const Diff::Section& section) {
    const auto is_slower = [threshold](const Diff::Row& row) { return row.self.is_regression(threshold); };
    return section.whole.is_regression(threshold) || std::ranges::any_of(section.rows, is_slower);
  });
}

}  // namespace perfmill
