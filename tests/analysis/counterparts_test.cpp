#include "analysis/report/counterparts.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace perfmill::test {
namespace {

/// The functions of each program.
using Programs = std::map<std::string, std::set<std::string>>;

Profile profile_with(const Programs& programs) {
  Profile profile;
  for (const auto& [name, functions] : programs) {
    for (const std::string& function : functions) {
      profile.functions.push_back({function, static_cast<Profile::Index>(profile.binaries.size())});
    }
    profile.binaries.push_back({.kind = BinaryKind::file, .name = name});
  }
  return profile;
}

std::map<std::string, std::string> compare_all_pairs(const Programs& before, Programs after) {
  std::map<std::string, std::string> renamed;
  for (const auto& [name, functions] : before) {
    double best = 0.5;
    for (const auto& [other, others] : after) {
      std::vector<std::string> common;
      std::ranges::set_intersection(functions, others, std::back_inserter(common));
      const double found =
          2 * static_cast<double>(common.size()) / static_cast<double>(functions.size() + others.size());
      if (found > best) renamed[name] = other;
      best = std::max(best, found);
    }
    if (renamed.contains(name)) after.erase(renamed[name]);
  }
  return renamed;
}

TEST(RenamedBinaries, AreThoseThatComparingAllPairsFinds) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const auto programs = [&](const std::string& prefix) {
      Programs made;
      for (int i = 0; i < 60; ++i) made[prefix + std::to_string(random() % 15)].insert(std::to_string(random() % 10));
      return made;
    };
    const Programs before = programs("a");
    const Programs after = programs("b");
    ASSERT_EQ(analysis::find_renamed_binaries(profile_with(before), profile_with(after)),
              compare_all_pairs(before, after))
        << seed;
  }
}

}  // namespace
}  // namespace perfmill::test
