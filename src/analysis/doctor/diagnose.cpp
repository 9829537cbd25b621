#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/doctor/checks.hpp"

namespace perfmill {
namespace analysis {

std::string share(std::uint64_t part, std::uint64_t whole, std::string_view noun) {
  const double percent = part >= whole ? 100 : 100.0 * static_cast<double>(part) / static_cast<double>(whole);
  const std::string text = part >= whole   ? "100"
                           : percent < 0.1 ? "<0.1"
                                           : fmt::format("{:.1f}", std::min(percent, 99.9));
  return fmt::format("{} of {} ({}%)", part, counted(whole, noun), text);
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
                                     "mismatched_binary",    "suspect_binary"};
  const auto index = static_cast<std::size_t>(kind);
  return index < kNames.size() ? kNames[index] : "";
}

std::vector<Finding> diagnose(const Recording& recording, const Profile& profile) {
  using namespace analysis;
  if (profile.statistics.events.size() != recording.events().size()) {
    throw Error(ErrorCode::invalid_argument, "the profile is not of this recording");
  }
  Findings findings;
  for (const auto check : {check_file, check_loss, check_rates, check_stacks, check_frame_pointers, check_binaries}) {
    check(recording, profile, findings);
  }
  std::ranges::stable_sort(findings, {}, &Finding::kind);
  return findings;
}

}  // namespace perfmill
