#pragma once

#include <string>
#include <utility>
#include <vector>

#include "perfmill/profile.hpp"

namespace perfmill::test {

/// Each stack is innermost first, and has a number of samples.
using NamedStacks = std::vector<std::pair<std::vector<std::string>, std::uint64_t>>;

inline Profile made_profile(const NamedStacks& stacks, const std::string& binary = "/bin/app",
                            const std::string& event = "cycles", std::uint64_t period = 1000) {
  Profile profile;
  profile.events.push_back({event});
  profile.threads.emplace_back();
  profile.binaries.push_back({BinaryKind::file, binary});
  for (const auto& [names, samples] : stacks) {
    const auto first = static_cast<Profile::Index>(profile.sites.size());
    for (Profile::Index site = first; const std::string& name : names) {
      profile.functions.push_back({name, 0});
      profile.sites.push_back({.binary = 0, .symbol = site, .lines = {{site}}});
      profile.stack_sites.push_back(site++);
    }
    profile.entries.push_back(
        {.stack = static_cast<Profile::Index>(profile.stacks.size()), .samples = samples, .period = samples * period});
    profile.stacks.push_back({first, static_cast<std::uint32_t>(names.size()), first, StackEnd::complete});
    profile.events[0].samples += samples;
    profile.events[0].period += samples * period;
  }
  return profile;
}

}  // namespace perfmill::test
