#include "analysis/report/code_filter.hpp"

#include <algorithm>
#include <map>

#include "analysis/profile/unnamed_code.hpp"
#include "analysis/report/short_names.hpp"
#include "base/path.hpp"

namespace perfmill::analysis {
namespace {

/// The first few, each once.
std::string quoted_names(std::span<const std::string_view> names) {
  constexpr std::size_t kMostNames = 8;
  const ShortNames shown(names);
  std::set<std::string_view> seen;
  std::string text;
  for (const std::string_view name : names) {
    if (name.empty() || !seen.insert(name).second || seen.size() > kMostNames) continue;
    text.append(text.empty() ? "'" : ", '").append(shown(name)).append("'");
  }
  return seen.size() > kMostNames ? text + " and " + std::to_string(seen.size() - kMostNames) + " more" : text;
}

/// All of the profiles' code by function and binary, with the most sampled first.
std::vector<ReportLabel> code_of(std::span<const Profile* const> profiles, bool inline_frames, const Rename& rename) {
  std::map<ReportLabel, std::uint64_t> samples;
  for (const Profile* const profile : profiles) {
    std::vector<std::uint64_t> of_sites(profile->sites.size());
    for (const Profile::Entry& entry : profile->entries) {
      const Profile::Index site = profile->stacks[entry.stack].own_site;
      if (site != Profile::kNone) of_sites[site] += entry.samples;
    }
    const auto add = [&](ReportLabel label, std::uint64_t count) {
      if (rename) rename(label);
      samples[std::move(label)] += count;
    };
    for (std::size_t index = 0; const Profile::Site& site : profile->sites) {
      const std::string binary = site.binary != Profile::kNone ? profile->binaries[site.binary].name : "";
      const std::uint64_t count = of_sites[index++];
      if (!inline_frames) add({function_name(*profile, site, site.symbol), binary}, count);
      for (const Profile::Line& line : std::span(site.lines).first(inline_frames ? site.lines.size() : 0)) {
        add({function_name(*profile, site, line.function), binary}, count);
      }
    }
    for (const Profile::Total& total : profile->totals) add({total.function, total.binary}, 0);
  }
  std::vector<std::pair<ReportLabel, std::uint64_t>> ranked(samples.begin(), samples.end());
  std::ranges::stable_sort(ranked, std::greater(), [](const auto& each) { return each.second; });
  std::vector<ReportLabel> code;
  code.reserve(ranked.size());
  for (auto& each : ranked) code.push_back(std::move(each.first));
  return code;
}

}  // namespace

std::string function_name(const Profile& profile, const Profile::Site& site, Profile::Index function) {
  const std::string& name = profile.functions[function].name;
  if (!name.empty() || !site.unnamed_start) return name;
  return name_of_unnamed(profile.binaries[site.binary].name, *site.unnamed_start);
}

std::vector<std::string_view> find_functions(std::string_view typed, std::span<const std::string_view> names) {
  if (!typed.empty() && std::ranges::count(names, typed) != 0) return {typed};
  std::vector<std::string_view> found;
  std::ranges::copy_if(names, std::back_inserter(found), [typed](auto name) { return is_called(name, typed); });
  if (!found.empty()) return found;

  std::ranges::copy_if(names, std::back_inserter(found), [typed](auto name) { return name.find(typed) != name.npos; });
  const std::string listed = quoted_names(found.empty() ? names : found);
  const char* const lead = found.empty() ? "; there are " : "; these names contain it: ";
  throw Error(ErrorCode::invalid_argument,
              "no sample is in a function named '" + std::string(typed) + "'" + (listed.empty() ? "" : lead + listed));
}

CodeFilter::CodeFilter(std::span<const Profile* const> profiles, const ReportOptions& options, const Rename& rename)
    : only_named_(options.only_named) {
  if (options.symbols.empty() && options.binaries.empty()) return;
  const std::vector<ReportLabel> code = code_of(profiles, options.inline_frames, rename);
  std::vector<std::string_view> names;
  for (const std::string& typed : options.binaries) {
    ReportLabel wanted{.dso = typed};
    if (rename) rename(wanted);
    const auto is_meant = [&](const ReportLabel& each) {
      return each.dso == wanted.dso || base::file_name(each.dso) == wanted.dso;
    };
    if (std::ranges::none_of(code, is_meant)) {
      for (const ReportLabel& each : code) names.push_back(base::file_name(each.dso));
      const std::string listed = quoted_names(names);
      throw Error(ErrorCode::invalid_argument,
                  "no sample is in a binary named '" + typed + "'" + (listed.empty() ? "" : "; there are " + listed));
    }
    for (const ReportLabel& each : code) {
      if (is_meant(each)) binaries_.insert(each.dso);
    }
  }
  for (const ReportLabel& each : code) {
    if (binaries_.empty() || binaries_.contains(each.dso)) names.push_back(each.symbol);
  }
  for (const std::string& typed : options.symbols) {
    for (const std::string_view name : find_functions(typed, names)) symbols_.emplace(name);
  }
}

bool CodeFilter::keeps(const ReportLabel& code) const {
  return (symbols_.empty() || symbols_.contains(code.symbol)) && (binaries_.empty() || binaries_.contains(code.dso)) &&
         !(only_named_ && code.symbol.empty());
}

}  // namespace perfmill::analysis
