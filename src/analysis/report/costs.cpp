#include "analysis/report/costs.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "analysis/profile/thread_name.hpp"
#include "stream/pipeline.hpp"

namespace perfmill {
namespace analysis {
namespace {

using Index = Profile::Index;

ReportLabel label_of(const Profile::Thread& thread, const SiteLabels& labels) {
  ReportLabel label;
  if (labels.has(ReportKey::comm)) label.comm = shown_name(thread);
  if (labels.has(ReportKey::pid) && thread.pid != -1) label.pid = thread.pid;
  if (labels.has(ReportKey::tid) && thread.tid != -1) label.tid = thread.tid;
  if (labels.has(ReportKey::values)) label.values = labels.values_of(thread);
  return label;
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

  void take_rows(const EntryGroup& group, std::vector<CostRow>& rows) {
    for (const Index label : std::exchange(used_, {})) {
      rows.push_back({join_labels(labels_[label], group.label), std::exchange(self_[label], {}).cost(),
                      std::exchange(total_[label], {}).cost()});
      if (label == SiteLabels::kLeftOut) rows.pop_back();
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
void take_totals(const Profile& profile, const CodeFilter& filter, std::vector<std::vector<CostRow>>& rows) {
  for (auto total = profile.totals.begin(); total != profile.totals.end();) {
    const Index event = total->event;
    const auto end = std::find_if(total, profile.totals.end(), [=](const auto& other) { return other.event != event; });
    std::vector<CostRow>& own = rows[event];
    if (own.empty() || !own.front().total) {
      const std::vector<CostRow> selves = std::exchange(own, {});
      std::unordered_map<std::string_view, std::unordered_map<std::string_view, Cost>> by_binary;
      for (const CostRow& row : selves) by_binary[row.label.dso][row.label.symbol] = row.self;
      own.reserve(static_cast<std::size_t>(end - total));
      for (; total != end; ++total) {
        ReportLabel label{.symbol = total->function, .dso = total->binary};
        if (!filter.keeps(label)) continue;
        const Cost self = by_binary[total->binary][total->function];
        own.push_back({std::move(label), self, Cost{total->samples, total->period}});
      }
    }
    total = end;
  }
}

void drop_totals(std::vector<CostRow>& rows) {
  std::erase_if(rows, [](const CostRow& row) { return row.self == Cost(); });
  for (CostRow& row : rows) row.total.reset();
}

}  // namespace

std::vector<EntryGroup> group_entries(const Profile& profile, const SiteLabels& labels) {
  std::map<ReportLabel, Index> known;
  std::vector<Index> first_alike;
  first_alike.reserve(profile.threads.size());
  for (const Profile::Thread& thread : profile.threads) {
    first_alike.push_back(
        known.try_emplace(label_of(thread, labels), static_cast<Index>(first_alike.size())).first->second);
  }
  const bool by_cpu = labels.has(ReportKey::cpu);
  std::map<std::array<Index, 3>, std::vector<Index>> by_key;
  for (Index index = 0; const Profile::Entry& entry : profile.entries) {
    by_key[{entry.event, first_alike[entry.thread], by_cpu ? entry.cpu : Profile::kNone}].push_back(index++);
  }
  std::vector<EntryGroup> groups;
  for (auto& [key, entries] : by_key) {
    const auto [event, thread, cpu] = key;
    groups.push_back({event, label_of(profile.threads[thread], labels), std::move(entries)});
    if (cpu != Profile::kNone) groups.back().label.cpu = cpu;
  }
  return groups;
}

ReportLabel join_labels(ReportLabel code, const ReportLabel& group) {
  std::tie(code.comm, code.pid, code.tid, code.cpu) = std::tie(group.comm, group.pid, group.tid, group.cpu);
  code.values = group.values;
  return code;
}

std::vector<std::vector<CostRow>> sum_costs(const Profile& profile, const SiteLabels& labels, unsigned threads) {
  std::vector<std::vector<CostRow>> rows(profile.events.size());
  std::vector<bool> has_stacks(rows.size());
  GroupSums sums(profile, labels);
  for (const EntryGroup& group : group_entries(profile, labels)) {
    sums.add_all(group.entries, threads);
    sums.take_rows(group, rows[group.event]);
    const auto has_stack = [&](Index entry) {
      return profile.stacks[profile.entries[entry].stack].end != StackEnd::not_recorded;
    };
    if (std::ranges::any_of(group.entries, has_stack)) has_stacks[group.event] = true;
  }
  for (std::size_t event = 0; event < rows.size(); ++event) {
    if (!has_stacks[event] || std::ranges::none_of(labels.keys(), is_about_code)) drop_totals(rows[event]);
  }
  return rows;
}

std::vector<std::vector<CostRow>> sorted_costs(const Profile& profile, const SiteLabels& labels,
                                               const ReportOptions& options, CostOrder order, CostOrder most) {
  const auto rank = [order](const CostRow& row) {
    const std::uint64_t total = row.total.value_or(row.self).period;
    return std::tuple(order == CostOrder::total ? total : row.self.period, row.self.period, total);
  };
  std::vector<std::vector<CostRow>> all = sum_costs(profile, labels, options.threads);
  if (totals_suffice(options)) take_totals(profile, labels.filter(), all);
  if (most == CostOrder::self) std::ranges::for_each(all, drop_totals);
  const auto time =
      static_cast<std::size_t>(std::ranges::find(labels.sample_keys(), "time") - labels.sample_keys().begin());
  for (std::vector<CostRow>& rows : all) {
    std::ranges::sort(rows, [&](const CostRow& left, const CostRow& right) {
      if (time < left.label.values.size() && left.label.values[time] != right.label.values[time]) {
        return left.label.values[time] < right.label.values[time];
      }
      return rank(left) != rank(right) ? rank(left) > rank(right) : left.label < right.label;
    });
  }
  return all;
}

}  // namespace analysis

ProfileOptions profile_options_for(const ReportOptions& report, ProfileOptions options) {
  using enum ReportKey;
  const auto has = [&report](std::initializer_list<ReportKey> keys) {
    return std::ranges::find_first_of(report.keys, keys) != report.keys.end();
  };
  options.symbols.inline_frames = report.inline_frames;
  options.symbols.source_lines = has({srcline, srcfile});
  options.stacks = options.stacks && (report.keys.empty() || has({srcline, srcfile, dso, symbol, address, vaddr}));
  options.by_cpu = has({cpu});
  options.by_thread = has({comm, pid, tid});
  return options;
}

bool totals_suffice(const ReportOptions& options) {
  const auto count = [&options](ReportKey key) { return std::ranges::count(options.keys, key); };
  const bool is_by_function = options.keys.empty() || count(ReportKey::symbol) != 0;
  const bool has_other_keys = count(ReportKey::symbol) + count(ReportKey::dso) != std::ssize(options.keys);
  return is_by_function && !has_other_keys && !options.inline_frames;
}

Report<CostRow> report_costs(const Profile& profile, const ReportOptions& options, CostOrder order) {
  const analysis::SiteLabels labels(profile, options, {ReportKey::symbol}, {profile, options});
  return analysis::make_report(profile, labels, analysis::sorted_costs(profile, labels, options, order));
}

}  // namespace perfmill
