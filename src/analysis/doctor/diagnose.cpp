#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>

#include "analysis/doctor/checks.hpp"
#include "format/events/event_data.hpp"
#include "perfmill/metadata.hpp"
#include "samples/statistics/event_numbers.hpp"

namespace perfmill {
namespace analysis {

std::string share(std::uint64_t part, std::uint64_t whole, std::string_view noun) {
  return fmt::format("{} of {} ({})", part, counted(whole, noun), base::percentage(part, whole));
}

std::string rate_flag(const Attr& attr, double factor) {
  const auto round = [](double value) {
    const double bounded = std::clamp(value, 1.0, 1e18);
    const double step = std::pow(10, std::max(0.0, std::floor(std::log10(bounded)) - 1));
    return std::round(bounded / step) * step;  // To two digits.
  };
  if (const auto frequency = attr.frequency()) {
    return fmt::format("-F {:.0f}", round(static_cast<double>(*frequency) * factor));
  }
  return fmt::format("-c {:.0f}", round(static_cast<double>(attr.period().value_or(1)) / factor));
}

}  // namespace analysis

std::string_view name_of(FindingKind kind) {
  static constexpr std::array kNames{"unfinished_file",      "damaged_file",     "lost_records",     "lost_in_hardware",
                                     "lost_side_band",       "lost_trace",       "throttled",        "few_samples",
                                     "unattributed_samples", "unmapped_samples", "small_stack_dump", "depth_limit",
                                     "no_frame_pointers",    "unwinding_failed", "missing_binary",   "stripped_binary",
                                     "mismatched_binary",    "suspect_binary",   "thinned_events"};
  const auto index = static_cast<std::size_t>(kind);
  return index < kNames.size() ? kNames[index] : "";
}

std::vector<Finding> diagnose(const Recording& recording, const Profile& profile) {
  return diagnose(Recordings(recording), profile);
}

std::vector<Finding> diagnose(const Recordings& recordings, const Profile& profile) {
  using namespace analysis;
  Evidence evidence{recordings};
  samples::EventNumbers numbers;
  const std::size_t events = profile.statistics.events.size();
  for (std::size_t run = 0; run < recordings.runs().size() && (run == 0 || numbers.names().size() < events); ++run) {
    const Recording recording = recordings.open_run(run);
    if (run == 0) evidence.command_line = recording.metadata().command_line;
    evidence.has_decoded_trace |= std::ranges::any_of(recording.events(), &Event::is_decoded);
    numbers.end_run(recording.events());
  }
  if (numbers.names().size() != events)
    throw Error(ErrorCode::invalid_argument, "the profile is not of this recording");
  std::deque<detail::EventData> data;
  for (std::size_t index = 0; index < events; ++index) {
    data.push_back({numbers.attrs()[index], numbers.names()[index]});
    evidence.events.emplace_back(data.back(), index);
  }
  Findings findings;
  for (const auto check : {check_file, check_loss, check_rates, check_stacks, check_frame_pointers, check_binaries}) {
    check(evidence, profile, findings);
  }
  std::ranges::stable_sort(findings, {}, &Finding::kind);
  return findings;
}

}  // namespace perfmill
