#include "samples/statistics/throttle_spans.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

namespace perfmill::samples {
namespace {

constexpr std::size_t kMostThrottleSpans = 4096;

ThrottleSpan joined(const ThrottleSpan& a, const ThrottleSpan& b) {
  return {std::min(a.begin, b.begin), std::max(a.end, b.end), a.cpu == b.cpu ? a.cpu : std::nullopt,
          a.tid == b.tid ? a.tid : std::nullopt, a.throttled_ns + b.throttled_ns};
}

/// A join costs most if it loses the tid, then if it loses the CPU, and only then by its length.
auto cost_of_joining(const ThrottleSpan& a, const ThrottleSpan& b) {
  const ThrottleSpan both = joined(a, b);
  return std::tuple(a.tid != b.tid, a.cpu != b.cpu, both.end - both.begin);
}

/// Joins neighbouring spans whose cost is at most the median. Each span is joined at most once.
void thin_out(std::vector<ThrottleSpan>& spans) {
  std::ranges::stable_sort(spans, {},
                           [](const ThrottleSpan& span) { return std::tie(span.tid, span.cpu, span.begin); });
  std::vector<decltype(cost_of_joining({}, {}))> costs;
  for (std::size_t i = 1; i < spans.size(); ++i) costs.push_back(cost_of_joining(spans[i - 1], spans[i]));
  const auto median = costs.begin() + std::ssize(costs) / 2;
  std::ranges::nth_element(costs, median);

  std::size_t kept = 0;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const bool joins = i + 1 < spans.size() && cost_of_joining(spans[i], spans[i + 1]) <= *median;
    spans[kept++] = joins ? joined(spans[i], spans[i + 1]) : spans[i];
    if (joins) ++i;
  }
  spans.resize(kept);
}

}  // namespace

void add_throttle_span(std::vector<ThrottleSpan>& spans, const ThrottleSpan& span) {
  if (spans.size() == kMostThrottleSpans) thin_out(spans);
  spans.push_back(span);
}

}  // namespace perfmill::samples
