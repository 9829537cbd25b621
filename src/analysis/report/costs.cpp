#include "analysis/report/costs.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "analysis/profile/thread_name.hpp"
#include "stream/pipeline.hpp"

namespace perfmill {
namespace analysis {
namespace {

using Index = Profile::Index;

/// The entries that differ only in their code.
struct Group {
  Index event = 0;
  Index thread = 0;  ///< The first that has its label.
  Index cpu = Profile::kNone;

  auto operator<=>(const Group&) const = default;
};

void label_thread(const Profile::Thread& thread, const SiteLabels& labels, ReportLabel& label) {
  if (labels.has(ReportKey::comm)) label.comm = shown_name(thread);
  if (labels.has(ReportKey::pid) && thread.pid != -1) label.pid = thread.pid;
  if (labels.has(ReportKey::tid) && thread.tid != -1) label.tid = thread.tid;
}

std::map<Group, std::vector<Index>> group_entries(const Profile& profile, const SiteLabels& labels) {
  std::map<ReportLabel, Index> known;
  std::vector<Index> first_alike;
  for (const Profile::Thread& thread : profile.threads) {
    ReportLabel label;
    label_thread(thread, labels, label);
    first_alike.push_back(known.try_emplace(label, static_cast<Index>(first_alike.size())).first->second);
  }
  const bool by_cpu = labels.has(ReportKey::cpu);
  std::map<Group, std::vector<Index>> groups;
  for (Index index = 0; const Profile::Entry& entry : profile.entries) {
    groups[{entry.event, first_alike[entry.thread], by_cpu ? entry.cpu : Profile::kNone}].push_back(index++);
  }
  return groups;
}

/// Sums one group after another in the same arrays, so that a frame needs no hashing.
class GroupSums {
 public:
  GroupSums(const Profile& profile, const SiteLabels& labels)
      : profile_(profile), labels_(labels), self_(labels.size()), total_(labels.size()) {}

  void add_all(std::span<const Index> entries, unsigned threads) {
    constexpr std::size_t kEntriesInPiece = 1 << 15;
    if (entries.size() <= kEntriesInPiece) return add(entries);
    const auto sum = [&](std::size_t index, std::optional<GroupSums>& piece) {
      if (!piece) piece.emplace(profile_, labels_);
      const std::span<const Index> rest = entries.subspan(index * kEntriesInPiece);
      piece->add(rest.first(std::min(rest.size(), kEntriesInPiece)));
    };
    stream::make_pieces<std::optional<GroupSums>>((entries.size() + kEntriesInPiece - 1) / kEntriesInPiece, threads,
                                                  sum, [this](std::optional<GroupSums>& piece) { take_over(*piece); });
  }

  void take_rows(const Group& group, std::vector<CostRow>& rows) {
    for (const Index label : std::exchange(used_, {})) {
      CostRow& row = rows.emplace_back(
          CostRow{labels_[label], std::exchange(self_[label], {}).cost(), std::exchange(total_[label], {}).cost()});
      label_thread(profile_.threads[group.thread], labels_, row.label);
      if (group.cpu != Profile::kNone) row.label.cpu = group.cpu;
    }
  }

 private:
  void add(std::span<const Index> entries) {
    for (const Index entry : entries) add(profile_.entries[entry]);
  }

  void take_over(GroupSums& other) {
    for (const Index label : std::exchange(other.used_, {})) {
      if (!total_[label].is_used()) used_.push_back(label);
      self_[label].add(std::exchange(other.self_[label], {}));
      total_[label].add(std::exchange(other.total_[label], {}));
    }
  }

  void add(const Profile::Entry& entry) {
    const auto add_to_total = [this, &entry](Index label) {
      if (!total_[label].is_used()) [[unlikely]] {
        used_.push_back(label);
      }
      total_[label].add(entry);
    };
    const Profile::Stack& stack = profile_.stacks[entry.stack];
    const Index own = labels_.innermost(stack.own_site);
    self_[own].add(entry);
    add_to_total(own);
    const std::span<const Index> sites = profile_.sites_of(stack);
    if (!sites.empty() && sites.front() != stack.own_site) labels_.for_each({&stack.own_site, 1}, add_to_total);
    labels_.for_each(sites, add_to_total);
  }

  const Profile& profile_;
  const SiteLabels& labels_;
  std::vector<OncePerEntry> self_;
  std::vector<OncePerEntry> total_;
  std::vector<Index> used_;
};

/// For rows by function that have no totals, as the profile has kept those instead of its stacks.
void take_totals(const Profile& profile, std::vector<std::vector<CostRow>>& rows) {
  for (auto total = profile.totals.begin(); total != profile.totals.end();) {
    const Index event = total->event;
    const auto end = std::find_if(total, profile.totals.end(), [=](const auto& other) { return other.event != event; });
    std::vector<CostRow>& own = rows[event];
    if (!own.empty() && !own.front().total) {
      std::map<ReportLabel, Cost> selves;
      for (CostRow& row : std::exchange(own, {})) selves[std::move(row.label)] = row.self;
      for (; total != end; ++total) {
        const ReportLabel label{.symbol = total->function, .dso = total->binary};
        own.push_back({label, selves[label], Cost{total->samples, total->period}});
      }
    }
    total = end;
  }
}

}  // namespace

std::vector<std::vector<CostRow>> sum_costs(const Profile& profile, const SiteLabels& labels, unsigned threads) {
  std::vector<std::vector<CostRow>> rows(profile.events.size());
  std::vector<bool> has_stacks(rows.size());
  GroupSums sums(profile, labels);
  for (const auto& [group, entries] : group_entries(profile, labels)) {
    sums.add_all(entries, threads);
    sums.take_rows(group, rows[group.event]);
    const auto has_stack = [&](Index entry) {
      return profile.stacks[profile.entries[entry].stack].end != StackEnd::not_recorded;
    };
    if (std::ranges::any_of(entries, has_stack)) has_stacks[group.event] = true;
  }
  for (std::size_t event = 0; event < rows.size(); ++event) {
    if (has_stacks[event] && std::ranges::any_of(labels.keys(), is_about_code)) continue;
    std::erase_if(rows[event], [](const CostRow& row) { return row.self == Cost(); });
    for (CostRow& row : rows[event]) row.total.reset();
  }
  return rows;
}

}  // namespace analysis

bool totals_suffice(const ReportOptions& options) {
  const auto count = [&options](ReportKey key) { return std::ranges::count(options.keys, key); };
  const bool is_by_function = options.keys.empty() || count(ReportKey::symbol) != 0;
  const bool has_other_keys = count(ReportKey::symbol) + count(ReportKey::dso) != std::ssize(options.keys);
  return is_by_function && !has_other_keys && !options.inline_frames;
}

Report<CostRow> report_costs(const Profile& profile, const ReportOptions& options, CostOrder order) {
  const analysis::SiteLabels labels(profile, options, {ReportKey::symbol});
  const auto rank = [order](const CostRow& row) {
    const std::uint64_t total = row.total.value_or(row.self).period;
    return std::tuple(order == CostOrder::total ? total : row.self.period, row.self.period, total);
  };
  std::vector<std::vector<CostRow>> all = analysis::sum_costs(profile, labels, options.threads);
  if (totals_suffice(options)) analysis::take_totals(profile, all);
  for (std::vector<CostRow>& rows : all) {
    std::ranges::sort(rows, [&](const CostRow& left, const CostRow& right) {
      return rank(left) != rank(right) ? rank(left) > rank(right) : left.label < right.label;
    });
  }
  return analysis::make_report(profile, labels, std::move(all));
}

}  // namespace perfmill
