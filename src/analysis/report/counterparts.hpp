#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "perfmill/profile.hpp"

// What is the same in two profiles, though it may be named otherwise.
namespace perfmill::analysis {

/// Pairs of indexes. Names may differ in how the event was sampled, but not in what it counts.
std::vector<std::pair<std::size_t, std::size_t>> pair_events(const Profile& before, const Profile& after);

/// Without the suffixes that a compiler gives to its copies of a function, which change from build to build.
std::string lasting_symbol(std::string_view symbol);
/// Without a directory or a process's number.
std::string lasting_binary(std::string_view name);

/// From the earlier lasting name to the later, for binaries that only one has, but whose build id or functions match.
std::map<std::string, std::string> find_renamed_binaries(const Profile& before, const Profile& after);

/// The later lasting names of the binaries that both have, but for which only one found symbols.
std::set<std::string> find_half_named_binaries(const Profile& before, const Profile& after,
                                               const std::map<std::string, std::string>& renamed);

}  // namespace perfmill::analysis
