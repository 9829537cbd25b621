#include <algorithm>
#include <map>
#include <tuple>

#include "analysis/report/costs.hpp"

namespace perfmill {
namespace {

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
  const analysis::SiteLabels labels(profile, options, {}, {profile, options});
  labels.require_only_code("memory accesses");

  struct Sum {
    std::uint64_t samples = 0;
    Histogram latencies;
  };
  std::map<std::tuple<Profile::Index, Profile::Index, std::string, std::string>, Sum> sums;
  for (const Profile::Access& access : profile.accesses) {
    if (labels.innermost(access.site) == analysis::SiteLabels::kLeftOut) continue;
    Sum& sum =
        sums[{access.event, labels.innermost(access.site), access.source.operation_name(), access.source.level_name()}];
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
