#pragma once

#include <algorithm>
#include <sstream>

#include "perfmill/flamegraph.hpp"

namespace perfmill::test {

/// A profile whose counts a test gives: of `cycles`, in the binary `app`, over ten slices of 1 ms.
class KnownProfile {
 public:
  static constexpr std::uint64_t kStart = 5'000'000'000;
  static constexpr std::uint64_t kSlice = 1'000'000;

  struct Place {
    std::string thread = "app";
    Profile::Index slice = 0;
    StackEnd end = StackEnd::complete;
    std::uint64_t period = 1000;  ///< Of each sample.
    std::int32_t pid = 100;
    std::int32_t tid = 0;  ///< Unless given, each name is one thread.
  };

  explicit KnownProfile(const std::string& name = "perf.data") : input{.name = name} {
    input.profile.events = {{.name = "cycles"}};
    input.profile.binaries = {{.name = "/usr/bin/app"}, {.name = "[kernel.kallsyms]"}};
    input.profile.time = {kStart, kStart + 10 * kSlice - 1};
    input.profile.slice_ns = kSlice;
  }

  /// `stack` has callers first, with `;` between sites, and `+` before a function that is inlined. A name
  /// that begins with `sys_` is the kernel's.
  KnownProfile& add(const std::string& stack, std::uint64_t samples, const Place& place) {
    Profile& profile = input.profile;
    const std::vector<std::string> sites = innermost_first(stack, ';');
    profile.stacks.push_back({profile.stack_sites.size(), size_of(sites), size_of(profile.sites), place.end});
    for (const std::string& names : sites) {
      profile.stack_sites.push_back(size_of(profile.sites));
      Profile::Site& site = profile.sites.emplace_back();
      site.is_kernel = names.starts_with("sys_");
      site.binary = site.is_kernel ? 1 : 0;
      for (const std::string& name : innermost_first(names, '+')) {
        site.lines.push_back({index_of(profile.functions, {name, site.binary})});
      }
    }
    const auto id = place.tid != 0 ? place.tid : static_cast<std::int32_t>(100 + profile.threads.size());
    if (place.tid != 0) profile.threads.push_back({place.pid, id, place.thread, place.thread});
    const Profile::Index thread =
        place.tid != 0 ? size_of(profile.threads) - 1 : index_of(profile.threads, {place.pid, id, place.thread, "app"});
    profile.entries.push_back(
        {0, thread, size_of(profile.stacks) - 1, Profile::kNone, place.slice, samples, samples * place.period});
    profile.events[0].samples += samples;
    profile.events[0].period += samples * place.period;
    return *this;
  }
  KnownProfile& add(const std::string& stack, std::uint64_t samples) { return add(stack, samples, Place()); }

  std::string page(const FlameGraphOptions& options = {}) const {
    std::string html;
    write_flamegraph(input, options, [&](std::string_view piece) { html += piece; });
    return html;
  }

  FlameGraphInput input;

 private:
  template <class Row>
  static Profile::Index size_of(const std::vector<Row>& table) {
    return static_cast<Profile::Index>(table.size());
  }

  template <class Row>
  static Profile::Index index_of(std::vector<Row>& table, const Row& row) {
    const auto index = static_cast<Profile::Index>(std::ranges::find(table, row.name, &Row::name) - table.begin());
    if (index == table.size()) table.push_back(row);
    return index;
  }

  static std::vector<std::string> innermost_first(const std::string& text, char separator) {
    std::vector<std::string> parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, separator);) parts.insert(parts.begin(), part);
    return parts;
  }
};

}  // namespace perfmill::test
