#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/report/costs.hpp"

namespace perfmill {
namespace {

/// The names of the bits from `first` to `last` that are set.
template <class Bit>
std::string names_of(Flags<Bit> flags, Bit first, Bit last) {
  std::string names;
  for (auto bit = static_cast<unsigned>(first); bit <= static_cast<unsigned>(last); bit *= 2) {
    if (flags.has(static_cast<Bit>(bit)))
      names.append(names.empty() ? "" : " or ").append(name_of(static_cast<Bit>(bit)));
  }
  return names;
}

std::string level_of(DataSource source) {
  const MemoryLevelNumber number = source.level_number();
  std::string level = number != MemoryLevelNumber::unset && number != MemoryLevelNumber::not_available
                          ? (source.is_remote() ? "remote " : "") + std::string(name_of(number))
                          : names_of(source.level(), MemoryLevel::l1, MemoryLevel::uncached);
  const std::string outcome = names_of(source.level(), MemoryLevel::hit, MemoryLevel::miss);
  if (!level.empty() && !outcome.empty()) level += ' ';
  std::ranges::replace(level, '_', ' ');
  return level + outcome;
}

/// Samples by latency.
using Histogram = std::map<std::uint64_t, std::uint64_t>;

std::optional<MemoryRow::Latency> summarize(const Histogram& histogram) {
  if (histogram.empty()) return std::nullopt;
  MemoryRow::Latency summary{.max = histogram.rbegin()->first};
  for (const auto& [latency, samples] : histogram) {
    summary.samples += samples;
    summary.sum += latency * samples;
  }
  const auto percentile = [&](std::uint64_t percent) {
    std::uint64_t seen = 0;
    for (const auto& [latency, samples] : histogram) {
      seen += samples;
      if (100 * seen >= percent * summary.samples) return latency;
    }
    return summary.max;
  };
  summary.p50 = percentile(50);
  summary.p90 = percentile(90);
  summary.p99 = percentile(99);
  return summary;
}

}  // namespace

Report<MemoryRow> report_memory(const Profile& profile, const ReportOptions& options) {
  const analysis::SiteLabels labels(profile, options);
  labels.require_only_code("memory accesses");

  struct Sum {
    std::uint64_t samples = 0;
    Histogram latencies;
  };
  std::map<std::tuple<Profile::Index, Profile::Index, std::string, std::string>, Sum> sums;
  for (const Profile::Access& access : profile.accesses) {
    Sum& sum = sums[{access.event, labels.innermost(access.site),
                     names_of(access.source.operation(), MemoryOperation::load, MemoryOperation::execute),
                     level_of(access.source)}];
    sum.samples += access.samples;
    if (access.latency) sum.latencies[*access.latency] += access.samples;
  }

  std::vector<std::vector<MemoryRow>> all(profile.events.size());
  for (const auto& [key, sum] : sums) {
    const auto& [event, label, operation, level] = key;
    all[event].push_back({labels[label], operation, level, sum.samples, summarize(sum.latencies)});
  }
  for (std::vector<MemoryRow>& rows : all) {
    std::ranges::sort(rows, [](const MemoryRow& left, const MemoryRow& right) {
      return std::tie(right.samples, left.operation, left.level, left.label) <
             std::tie(left.samples, right.operation, right.level, right.label);
    });
  }
  return analysis::make_report(profile, labels, std::move(all));
}

}  // namespace perfmill
